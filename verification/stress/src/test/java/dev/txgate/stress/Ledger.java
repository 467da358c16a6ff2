package dev.txgate.stress;

import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A few hot accounts whose stored balance equals the sum of their entries, and which are never overdrawn. Deposits and
 * equal changes need no lock, so here they race with writers that do.
 *
 * <p>An update of a balance locks the account's row, which would hide a missing lock of txgate's. So there is also a
 * cash book, whose accounts have entries alone.
 */
final class Ledger implements Workload {
    static final int ACCOUNTS = 4;

    @Override
    public Map<String, String> queries() {
        return Map.of(
                "balance_adds_up",
                "SELECT a.id FROM account a WHERE a.balance <> (SELECT COALESCE(SUM(e.amount), 0) FROM entry e WHERE e.account_id = a.id)",
                "never_overdrawn",
                "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 0",
                "cash_never_overdrawn",
                "SELECT account_id FROM cash_entry GROUP BY account_id HAVING SUM(amount) < 0");
    }

    @Override
    public List<String> tables() {
        return List.of("account", "entry", "cash_entry");
    }

    @Override
    public void create(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE account (id INT PRIMARY KEY, balance DECIMAL(12,2) NOT NULL)");
        for (String table : List.of("entry", "cash_entry")) {
            db.execute(
                    "CREATE TABLE " + table
                            + " (id BIGINT PRIMARY KEY, account_id INT NOT NULL, amount DECIMAL(12,2) NOT NULL)",
                    "CREATE INDEX " + table + "_account ON " + table + " (account_id)");
        }
        for (int account = 0; account < ACCOUNTS; account++) {
            db.execute("INSERT INTO account VALUES (" + account + ", 0)");
        }
    }

    @Override
    public Transaction next(Connection connection, Random random, long id) {
        boolean cash = random.nextInt(3) == 0;
        LedgerWriter writer = new LedgerWriter(connection, random, id, cash);
        // Withdrawals outnumber deposits, so that balances stay near zero, where a race overdraws.
        Transaction picked = switch (random.nextInt(cash ? 18 : 22)) {
            case 0, 1, 2, 3 -> new Transaction("deposit", writer::deposit);
            case 4, 5, 6, 7, 8 -> new Transaction("withdrawal", writer::withdraw);
            case 9, 10 -> new Transaction("transfer", writer::transfer);
            case 11, 12 -> new Transaction("savepoint", writer::undoPart);
            case 13 -> new Transaction("move", writer::move);
            case 14, 15, 16 -> new Transaction("fold", writer::fold);
            case 17 -> new Transaction("rounded", writer::postRounded);
            case 18, 19 -> new Transaction("absolute balance", writer::assignBalance);
            case 20 -> new Transaction("one side", writer::postOneSide);
            default -> new Transaction("a cent off", writer::postCentOff);
        };
        return cash ? new Transaction("cash " + picked.kind(), picked.statements()) : picked;
    }
}
