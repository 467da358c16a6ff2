package dev.txgate.api;

/**
 * Receives the result of every check that runs, passes included. Register one with {@code TxGate.Builder}, with {@link
 * TxGateConnection#addListener}, or as a {@link java.util.ServiceLoader} service.
 */
@FunctionalInterface
public interface GateListener {
    /**
     * Called on the transaction's thread once the outcome is known, and before a refusal is thrown. What it throws is
     * logged and changes nothing. It must be thread-safe and must not use the transaction's connection.
     */
    void onVerdict(Verdict verdict);
}
