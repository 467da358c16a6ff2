package dev.txgate;

import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckViolationException;
import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.capture.Warehouse;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Relay;
import dev.txgate.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;

/** Runs the rules of {@code docs/recipes.md}, with the indexes that it gives. */
class RecipesTest {
    private static final int FEW_ROWS = 100;

    /** Each table has 10,000 rows. In its values, {@code n} counts from 1, and {@code g} is the same for two rows. */
    private static final String TABLES = """
        entry | journal_id INT, account_id INT, period_id INT, status VARCHAR(9), amount INT, memo VARCHAR(9) | g, g, g, CASE WHEN n < 3 THEN 'posted' ELSE 'draft' END, 10 - 20 * (2 * g - n), ''
        account | balance INT | 0
        period | closed INT | CASE WHEN n = 1 THEN 1 ELSE 0 END
        booking | room_id INT, starts INT, ends INT | g, 10 * n, 10 * n + 5
        event | seats INT | 3
        ticket | event_id INT | g
        tenant | max_projects INT | 2
        project | tenant_id INT, title VARCHAR(9) | n, ''
        task | project_id INT, tenant_id INT | n, n
        member | tenant_id INT, kind VARCHAR(9), email VARCHAR(9), deleted INT | n, 'admin', 'a', 0
        orders | status VARCHAR(9), total INT | 'paid', 10
        payment | order_id INT, amount INT | n, CASE WHEN n = 1 THEN 9 ELSE 10 END
        product | price INT | 100
        folder | parent_id INT | NULLIF(g - 1, 0)
        """;

    /** A rule, a good transaction, and a bad one. */
    private static final String WRITES = """
        journal_balances | UPDATE entry SET amount = amount - 1 WHERE id = 5; UPDATE entry SET amount = amount + 1 WHERE id = 6 | DELETE FROM entry WHERE id = 5
        posted_entries_are_final | UPDATE entry SET status = 'posted' WHERE id = 7 | DELETE FROM entry WHERE id = 1
        no_overdraft | UPDATE entry SET amount = 11 WHERE id = 10 | UPDATE entry SET amount = 0 WHERE id = 10
        balance_matches | UPDATE account SET balance = balance + 5 WHERE id = 9; INSERT INTO entry VALUES (10001, 9, 9, 9, 'draft', 5, '') | UPDATE account SET balance = 1 WHERE id = 20
        period_is_open | UPDATE entry SET period_id = 3 WHERE id = 30 | UPDATE entry SET period_id = 1 WHERE id = 30
        no_double_booking | UPDATE booking SET ends = 20 WHERE id = 1 | UPDATE booking SET ends = 21 WHERE id = 1
        not_oversold | INSERT INTO ticket VALUES (10001, 1) | INSERT INTO ticket VALUES (10002, 1)
        task_in_own_tenant | UPDATE task SET project_id = 2, tenant_id = 2 WHERE id = 1 | UPDATE task SET project_id = 3 WHERE id = 1
        project_keeps_tenant | UPDATE project SET title = 'x' WHERE id = 5 | UPDATE project SET tenant_id = 6 WHERE id = 5
        has_an_admin | INSERT INTO member VALUES (10001, 1, 'admin', 'b', 0); DELETE FROM member WHERE id = 1 | UPDATE member SET kind = 'guest' WHERE id = 2
        email_unique | INSERT INTO member VALUES (10002, 3, 'guest', 'a', 1) | UPDATE member SET deleted = 0 WHERE id = 10002
        order_flow | UPDATE orders SET status = 'shipped' WHERE id = 2 | UPDATE orders SET status = 'draft' WHERE id = 2
        paid_before_shipping | UPDATE orders SET status = 'shipped' WHERE id = 3 | UPDATE orders SET status = 'shipped' WHERE id = 1
        no_deep_cuts | UPDATE product SET price = 50 WHERE id = 1 | UPDATE product SET price = 24 WHERE id = 1
        no_cycles | UPDATE folder SET parent_id = 6 WHERE id = 5 | UPDATE folder SET parent_id = 5 WHERE id = 6
        within_plan | INSERT INTO project VALUES (10001, 1, '') | INSERT INTO project VALUES (10002, 1, '')
        """;

    @OnEngines
    void eachRecipeLetsAGoodWriteThroughCheaplyAndRefusesABadOne(TestDatabase db) throws Exception {
        List<String> rules = blocks("yaml");
        List<String[]> writes = WRITES.lines().map(line -> line.split(" \\| ")).toList();
        assertThat(rules)
                .map(rule -> rule.lines().findFirst().orElseThrow())
                .isEqualTo(writes.stream().map(write -> "- name: " + write[0]).toList());
        fill(db);
        SoftAssertions softly = new SoftAssertions();
        for (int i = 0; i < rules.size(); i++) {
            String[] write = writes.get(i);
            if (db.engine() == Engine.H2 && write[0].equals("no_cycles")) {
                continue;
            }
            try (Relay relay = db.engine() == Engine.POSTGRESQL ? new Relay(db) : null) {
                Connection real = db.open(relay == null ? db.url() : relay.url());
                Connection connection = db.guarded("checks:\n" + rules.get(i), real);
                String[] good = write[1].split("; ");
                run(connection, good); // reads the catalog
                connection.unwrap(TxGateConnection.class).check();
                connection.rollback();

                long before = Warehouse.rowsRead(db, real);
                run(connection, good);
                connection.unwrap(TxGateConnection.class).check();
                softly.assertThat(Warehouse.rowsRead(db, real) - before)
                        .as("rows read under %s", write[0])
                        .isLessThan(FEW_ROWS);
                connection.rollback();

                int unused = relay == null ? 0 : relay.takeRoundTrips();
                run(connection, good);
                softly.assertThatCode(connection::commit).as(write[0]).doesNotThrowAnyException();
                if (relay != null && good.length == 1) {
                    softly.assertThat(relay.takeRoundTrips() - 2)
                            .as("extra round trips under %s", write[0])
                            .isLessThan(2);
                }

                run(connection, write[2]);
                softly.assertThatThrownBy(connection::commit).as(write[0]).isInstanceOf(CheckViolationException.class);
            }
        }
        softly.assertAll();
    }

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("../docs/recipes.md")))
                .results()
                .map((MatchResult block) -> block.group(1))
                .toList();
    }

    private static void fill(TestDatabase db) throws IOException, SQLException {
        db.execute(
                "CREATE TABLE digit (d INT)",
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "CREATE TABLE counter (n INT, g INT)",
                "INSERT INTO counter SELECT 2 * k + h.d - 1, k FROM (SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS k FROM digit a, digit b, digit c, digit e WHERE e.d < 5) s, digit h WHERE h.d < 2");
        List<String[]> tables = TABLES.lines().map(line -> line.split(" \\| ")).toList();
        for (String[] table : tables) {
            db.execute(
                    "CREATE TABLE " + table[0] + " (id INT PRIMARY KEY, " + table[1] + ")",
                    "INSERT INTO " + table[0] + " SELECT n, " + table[2] + " FROM counter");
        }
        db.execute(blocks("sql").stream()
                .map(index -> index.strip().replace(";", ""))
                .distinct()
                .toArray(String[]::new));
        db.execute(
                db.engine().isMySqlFamily()
                        ? tables.stream().map(table -> table[0]).collect(Collectors.joining(", ", "ANALYZE TABLE ", ""))
                        : "ANALYZE");
    }
}
