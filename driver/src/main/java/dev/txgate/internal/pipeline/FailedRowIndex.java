package dev.txgate.internal.pipeline;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Tells which checks a row failed, by a 128-bit digest of its values. It is a hash table in a mapped temporary file, so
 * that the heap does not grow with the failures. The digests are salted, so the file tells nothing of masked values.
 */
final class FailedRowIndex implements Closeable {
    /** One mapping holds at most 2 GB. */
    private static final int SHARDS = 64;

    private static final int FIRST_SLOTS = 256;

    /** A slot is the digest, then the check's number from 1, which is negated once a table's row has matched. */
    private static final int SLOT = 20;

    private static final int CHECK = 16;

    private final MessageDigest sha;
    private final byte[] salt = new byte[16];
    private final ByteBuffer[] shards = new ByteBuffer[SHARDS];
    private final int[] sizes = new int[SHARDS];
    private final long[] unmatched;
    private final FileChannel file;

    FailedRowIndex(int checks) throws IOException {
        try {
            sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
        new SecureRandom().nextBytes(salt);
        unmatched = new long[checks];
        Arrays.fill(shards, ByteBuffer.allocate(0));
        file = FileChannel.open(
                Files.createTempFile("txgate-", ".index"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    byte[] digest(String row) {
        sha.update(salt);
        return sha.digest(row.getBytes(StandardCharsets.UTF_8));
    }

    void add(byte[] digest, int check) throws IOException {
        int shard = shard(digest);
        if (sizes[shard] >= slots(shards[shard]) * 0.7) {
            shards[shard] = grown(shards[shard]);
        }
        ByteBuffer key = ByteBuffer.wrap(digest);
        if (put(shards[shard], key.getLong(0), key.getLong(8), check + 1)) {
            sizes[shard]++;
            unmatched[check]++;
        }
    }

    private ByteBuffer grown(ByteBuffer old) throws IOException {
        long bytes = Math.max(FIRST_SLOTS * SLOT, 2L * old.capacity());
        if (bytes > Integer.MAX_VALUE) {
            throw new IOException("there are too many failed rows to annotate; export them as failed rows");
        }
        // Writing the zeros finds a full disk here, where it is an exception, and not at a later store into the map.
        long start = file.size();
        ByteBuffer zeros = ByteBuffer.allocate(FIRST_SLOTS * SLOT);
        for (long at = start; at < start + bytes; ) {
            at += file.write(zeros.clear(), at);
        }
        ByteBuffer table = file.map(FileChannel.MapMode.READ_WRITE, start, bytes);
        for (int at = 0; at < old.capacity(); at += SLOT) {
            if (old.getInt(at + CHECK) != 0) {
                put(table, old.getLong(at), old.getLong(at + 8), old.getInt(at + CHECK));
            }
        }
        return table;
    }

    private static boolean put(ByteBuffer table, long high, long low, int entry) {
        int at = home(table, low);
        for (; table.getInt(at + CHECK) != 0; at = (at + SLOT) % table.capacity()) {
            if (holds(table, at, high, low) && table.getInt(at + CHECK) == entry) {
                return false;
            }
        }
        table.putLong(at, high).putLong(at + 8, low).putInt(at + CHECK, entry);
        return true;
    }

    /** Returns the checks that a table's row failed, and notes that it matched. Call it only after the last addition. */
    BitSet match(byte[] digest) {
        return find(digest, true);
    }

    /** Returns the checks that failed this row, if no table's row has matched it. */
    BitSet unmatched(byte[] digest) {
        return find(digest, false);
    }

    boolean hasUnmatched(int check) {
        return unmatched[check] > 0;
    }

    private BitSet find(byte[] digest, boolean matching) {
        BitSet checks = new BitSet(0);
        ByteBuffer table = shards[shard(digest)];
        if (table.capacity() == 0) {
            return checks;
        }
        ByteBuffer key = ByteBuffer.wrap(digest);
        long high = key.getLong(0);
        long low = key.getLong(8);
        for (int at = home(table, low); table.getInt(at + CHECK) != 0; at = (at + SLOT) % table.capacity()) {
            int entry = table.getInt(at + CHECK);
            if (holds(table, at, high, low) && (matching || entry > 0)) {
                checks.set(Math.abs(entry) - 1);
                if (matching && entry > 0) {
                    table.putInt(at + CHECK, -entry);
                    unmatched[entry - 1]--;
                }
            }
        }
        return checks;
    }

    private static boolean holds(ByteBuffer table, int at, long high, long low) {
        return table.getLong(at) == high && table.getLong(at + 8) == low;
    }

    private static int shard(byte[] digest) {
        return digest[0] & (SHARDS - 1);
    }

    private static int slots(ByteBuffer table) {
        return table.capacity() / SLOT;
    }

    private static int home(ByteBuffer table, long low) {
        return Math.floorMod(low, slots(table)) * SLOT;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
