package dev.txgate.stress;

import static dev.txgate.stress.Workload.execute;

import dev.txgate.stress.Workload.Statements;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Writes one transaction of the {@link Ledger}. Every amount that can be committed is exact in binary too, because
 * SQLite stores a DECIMAL as a float.
 */
final class LedgerWriter {
    private static final int MAX_ENTRIES = 4;
    private static final BigDecimal CENT = new BigDecimal("0.01");
    private static final BigDecimal ROUNDS_UP = new BigDecimal("0.125");
    private static final BigDecimal ROUNDS_TO_ZERO = new BigDecimal("0.00390625");
    private static final BigDecimal MOST_KEPT = new BigDecimal("5.00");

    private final Connection connection;
    private final Random random;
    private final boolean cash;
    private final String table;
    private final int account;
    private final int other;
    private final BigDecimal amount;

    private long nextEntry;

    private record Entry(long id, BigDecimal amount) {}

    LedgerWriter(Connection connection, Random random, long id, boolean cash) {
        this.connection = connection;
        this.random = random;
        this.cash = cash;
        table = cash ? "cash_entry" : "entry";
        account = random.nextInt(Ledger.ACCOUNTS);
        other = (account + random.nextInt(1, Ledger.ACCOUNTS)) % Ledger.ACCOUNTS;
        amount = BigDecimal.valueOf(25L * random.nextInt(1, 17), 2);
        nextEntry = id * MAX_ENTRIES;
    }

    void deposit() throws SQLException {
        post(account, amount);
    }

    void withdraw() throws SQLException {
        post(account, amount.negate());
    }

    /** The lower account comes first, so that transfers do not spend the run in deadlocks with each other. */
    void transfer() throws SQLException {
        BigDecimal change = signed();
        post(Math.min(account, other), change);
        post(Math.max(account, other), change.negate());
    }

    /** As an ORM does. The plain read is stale if another writer commits in between, and the update is then bad. */
    void assignBalance() throws SQLException {
        BigDecimal change = signed();
        BigDecimal balance =
                read("SELECT id, balance FROM account WHERE id = ?").get(0).amount();
        inAnyOrder(
                () -> insert(account, change),
                () -> execute(connection, "UPDATE account SET balance = ? WHERE id = ?", balance.add(change), account));
    }

    void postOneSide() throws SQLException {
        if (random.nextBoolean()) {
            insert(account, signed());
        } else {
            adjust(account, signed());
        }
    }

    /** The cent is always on the same side, so that two such faults cannot cancel. */
    void postCentOff() throws SQLException {
        BigDecimal change = signed();
        inAnyOrder(() -> insert(account, change), () -> adjust(account, change.add(CENT)));
    }

    /** The bound amounts add up, and the stored ones do not. */
    void postRounded() throws SQLException {
        switch (random.nextInt(3)) {
            case 0 -> {
                insert(account, ROUNDS_UP);
                insert(account, ROUNDS_UP);
                adjust(account, ROUNDS_UP.add(ROUNDS_UP));
            }
            // The entry rounds away from zero by itself, and the balance the other way after the subtraction.
            case 1 -> post(account, ROUNDS_UP.negate());
            default -> {
                insert(account, ROUNDS_TO_ZERO);
                insert(account, ROUNDS_TO_ZERO);
                insert(account, ROUNDS_TO_ZERO.add(ROUNDS_TO_ZERO).negate());
            }
        }
    }

    /** Rolls one half of a posting, or both, back to a savepoint. */
    void undoPart() throws SQLException {
        BigDecimal change = signed();
        List<Statements> halves = List.of(() -> insert(account, change), () -> adjust(account, change));
        int kept = random.nextInt(2);
        switch (random.nextInt(4)) {
            case 0 -> {
                halves.get(kept).run();
                undo(halves.get(1 - kept));
            }
            case 1 -> {
                halves.get(kept).run();
                undo(halves.get(1 - kept));
                halves.get(1 - kept).run();
            }
            case 2 -> undo(() -> post(account, change));
            default -> {
                // The deposit would have covered the withdrawal.
                undo(this::deposit);
                withdraw();
            }
        }
    }

    /** Moves an entry that may have gone meanwhile to another account. One move in four forgets the balances. */
    void move() throws SQLException {
        List<Entry> entries = entries();
        if (entries.isEmpty()) {
            return;
        }
        Entry entry = entries.get(random.nextInt(entries.size()));
        if (random.nextInt(4) > 0) {
            BigDecimal change = account < other ? entry.amount().negate() : entry.amount();
            adjust(Math.min(account, other), change);
            adjust(Math.max(account, other), change.negate());
        }
        execute(connection, "UPDATE " + table + " SET account_id = ? WHERE id = ?", other, entry.id());
    }

    /**
     * Replaces the entries that a plain read finds with one, and pays out what is above a small sum. The balance changes
     * by a difference, so a fold never repairs a wrong one before the watcher has seen it.
     */
    void fold() throws SQLException {
        List<Entry> entries = entries();
        BigDecimal sum = entries.stream().map(Entry::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
        BigDecimal kept = sum.min(MOST_KEPT);
        if (kept.compareTo(sum) < 0) {
            adjust(account, kept.subtract(sum));
        }
        if (random.nextBoolean()) {
            execute(connection, "DELETE FROM " + table + " WHERE account_id = ?", account);
        } else {
            try (PreparedStatement delete = connection.prepareStatement("DELETE FROM " + table + " WHERE id = ?")) {
                for (Entry entry : entries) {
                    delete.setLong(1, entry.id());
                    delete.addBatch();
                }
                delete.executeBatch();
            }
        }
        if (kept.signum() != 0) {
            insert(account, kept);
        }
    }

    private BigDecimal signed() {
        return random.nextBoolean() ? amount : amount.negate();
    }

    private void post(int to, BigDecimal change) throws SQLException {
        inAnyOrder(() -> insert(to, change), () -> adjust(to, change));
    }

    private void insert(int to, BigDecimal change) throws SQLException {
        execute(
                connection,
                "INSERT INTO " + table + " (id, account_id, amount) VALUES (?, ?, ?)",
                nextEntry++,
                to,
                change);
    }

    private void adjust(int to, BigDecimal change) throws SQLException {
        if (!cash) {
            execute(connection, "UPDATE account SET balance = balance + ? WHERE id = ?", change, to);
        }
    }

    private void inAnyOrder(Statements one, Statements another) throws SQLException {
        for (Statements statements : random.nextBoolean() ? List.of(one, another) : List.of(another, one)) {
            statements.run();
        }
    }

    private void undo(Statements statements) throws SQLException {
        Savepoint savepoint = connection.setSavepoint();
        statements.run();
        connection.rollback(savepoint);
    }

    private List<Entry> entries() throws SQLException {
        return read("SELECT id, amount FROM " + table + " WHERE account_id = ? ORDER BY id");
    }

    private List<Entry> read(String sql) throws SQLException {
        try (PreparedStatement select = connection.prepareStatement(sql)) {
            select.setInt(1, account);
            try (ResultSet rows = select.executeQuery()) {
                List<Entry> found = new ArrayList<>();
                while (rows.next()) {
                    found.add(new Entry(rows.getLong(1), rows.getBigDecimal(2)));
                }
                return found;
            }
        }
    }
}
