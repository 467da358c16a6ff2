package dev.txgate.internal.lock;

import dev.txgate.internal.catalog.TableId;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a commit must hold while it runs one check. The numbers are hashes, which every process, and every later
 * version of txgate, must compute alike.
 *
 * @param keys null for all keys
 * @param tables the tables that the check reads
 */
public record CheckLock(long check, @Nullable Set<Long> keys, Set<TableId> tables) {
    /** The number of locks that a check's keys share, where a lock cannot be had for each key. */
    public static final int STRIPES = 64;

    /** Returns which of {@code count} stripes the keys fall in. They are to be taken from the lowest up. */
    public BitSet stripes(int count) {
        BitSet stripes = new BitSet(count);
        if (keys == null) {
            stripes.set(0, count);
        } else {
            keys.forEach(key -> stripes.set(Math.floorMod(key, count)));
        }
        return stripes;
    }

    /** FNV-1a over the text's UTF-8 bytes. */
    public static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : text.getBytes(StandardCharsets.UTF_8)) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }

    /** Folds a value into a hash, with SplitMix64's finaliser. */
    public static long mix(long hash, long value) {
        long mixed = hash * 31 + value;
        mixed = (mixed ^ (mixed >>> 30)) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
        return mixed ^ (mixed >>> 31);
    }
}
