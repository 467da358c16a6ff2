package dev.txgate.internal.lock;

/**
 * What the lock protocols must know of the server that a session is on.
 *
 * @param locks shared by all of this process's connections to the database
 * @param servesOtherProcesses whether other processes may write the database too
 */
public record ServerInfo(InProcessLocks locks, boolean servesOtherProcesses) {}
