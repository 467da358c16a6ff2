package dev.txgate.internal.evaluate;

import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckViolationException;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

class MessagesTest {
    private static final String BAD_ORDERS = "SELECT * FROM orders WHERE total <= 0";
    private static final String BAD_ORDER = "INSERT INTO orders VALUES (1, -5, 'secret')";

    private static String check(String query, String message) {
        return "checks:\n  - name: c\n    code: BAD_TOTAL\n    query: " + query + "\n    message: '" + message + "'\n";
    }

    private static CheckViolationException refused(TestDatabase db, String yaml, String... writes) throws SQLException {
        Connection connection = db.guarded(yaml);
        run(connection, writes);
        return violation(connection::commit);
    }

    private static List<String> problems(TestDatabase db, String yaml) throws SQLException {
        try (Connection connection = db.open(db.guardedUrl(yaml))) {
            return connection.unwrap(TxGateConnection.class).validate();
        }
    }

    @OnEngines
    void aRefusalGivesItsCodeAndAMessageForEachRowAndKeepsItsFirstLine(TestDatabase db) throws Exception {
        Shop.create(db);
        String yaml = check(BAD_ORDERS, "Order {id} has {TOTAL} {{{ note }}}.")
                + "  - {name: w, severity: warning, message: Only a warning., query: " + BAD_ORDERS + "}";

        CheckViolationException refusal = refused(db, yaml, "INSERT INTO orders VALUES (1, -5, 'a'), (2, 0, NULL)");

        assertThat(refusal.failures().get(0).check().code()).isEqualTo("BAD_TOTAL");
        assertThat(refusal.messages()).containsExactlyInAnyOrder("Order 1 has -5 {a}.", "Order 2 has 0 {NULL}.");
        assertThat(refusal.getMessage().lines())
                .startsWith("Commit refused and rolled back: c (2)")
                .containsAll(refusal.messages());
    }

    @OnEngines
    void aValueStaysTextOnOneLine(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(check(BAD_ORDERS, "$0 \\ {note} {id}"));
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO orders VALUES (1, 0, ?)")) {
            insert.setString(1, "{id} {{ $1 \\ %s\n\u001b" + "x".repeat(50));
            insert.execute();
        }

        assertThat(violation(connection::commit).messages())
                .containsExactly("$0 \\ {id} {{ $1 \\ %s\\n\\u001b" + "x".repeat(50) + " 1");
    }

    @OnEngines
    void aMaskedValueStaysMaskedAndNoMessageIsLogged(TestDatabase db) throws Exception {
        Shop.create(db);
        String yaml = "mask: [note]\n"
                + check("SELECT id, total, UPPER(note) AS n FROM orders WHERE total <= 0", "{n} has {total}");
        try (Logs logs = new Logs()) {
            assertThat(refused(db, yaml, BAD_ORDER).messages()).containsExactly("*** has -5");

            Connection observed = db.guarded("mode: observe\n" + yaml);
            Verdicts verdicts = Verdicts.of(observed);
            run(observed, BAD_ORDER);
            observed.commit();
            assertThat(verdicts.takeResults())
                    .flatExtracting(CheckResult::messages)
                    .containsExactly("*** has -5");
            assertThat(logs.lines())
                    .anyMatch(line -> line.contains("[id: 1]"))
                    .noneMatch(line -> line.contains("has -5"));
        }
    }

    @OnEngines(Engine.H2)
    void withoutRowsOnlyAMessageThatNeedsNoneIsGiven(TestDatabase db) throws Exception {
        Shop.create(db);
        String value = check("SELECT MIN(total) FROM orders", "Too low.") + "    mustBeGreaterThan: 0\n";

        assertThat(refused(db, value, BAD_ORDER).messages()).containsExactly("Too low.");
        assertThat(refused(db, "maxFailedRows: 0\n" + check(BAD_ORDERS, "Too low."), BAD_ORDER)
                        .messages())
                .containsExactly("Too low.");
        assertThat(refused(db, "maxFailedRows: 0\n" + check(BAD_ORDERS, "{id}"), BAD_ORDER)
                        .messages())
                .isEmpty();
        assertThat(refused(db, Shop.POSITIVE, BAD_ORDER).messages()).isEmpty();
        db.execute("INSERT INTO orders VALUES (1, 5, NULL)");
        assertThat(Verdicts.all(db.guarded(value)))
                .flatExtracting(CheckResult::messages)
                .isEmpty();
    }

    @OnEngines
    void aPlaceholderThatTheRowsLackFailsValidationAndCostsNoRefusalItsException(TestDatabase db) throws Exception {
        Shop.create(db);
        String counted = "SELECT COUNT(*) FROM orders WHERE total <= 0";

        assertThat(problems(db, check(counted, "{ID} {total}"))).isEmpty();
        assertThat(problems(db, check(counted, "{id} {totl}")))
                .singleElement()
                .asString()
                .contains(".yaml:2", "`message` has the placeholder {totl}", "did you mean 'total'?");
        assertThat(problems(db, "- {name: c, metric: nullValues, table: orders, column: note, message: '{id}'}"))
                .isEmpty();
        assertThat(problems(db, "- {name: c, metric: rowCount, table: orders, mustBeLessThan: 9, message: '{x}'}"))
                .hasSize(1);
        assertThat(refused(db, check(counted, "{id} {totl}"), BAD_ORDER).messages())
                .containsExactly("1 {totl}");
    }

    @OnEngines
    void validationNamesTheColumnsOfAJoinOrACteAsARefusalDoes(TestDatabase db) throws Exception {
        Shop.create(db);
        db.execute("INSERT INTO order_lines VALUES (7, 1, 1)");
        String joined = "SELECT COUNT(*) FROM orders JOIN order_lines ON order_id = orders.id WHERE total <= 0";
        String both = check(joined, "{orders.id} {order_lines.id} {amount}");

        assertThat(problems(db, both)).isEmpty();
        assertThat(refused(db, both, BAD_ORDER).messages()).containsExactly("1 7 1");
        assertThat(problems(db, check(joined, "{id}")))
                .singleElement()
                .asString()
                .contains("orders.id");
        assertThat(problems(
                        db,
                        check("WITH bad AS (" + BAD_ORDERS + ") SELECT * FROM bad ORDER BY id -- all", "{note} {x}")))
                .singleElement()
                .asString()
                .contains("{x}");
    }

    @OnEngines(Engine.H2)
    void aFaultThatShowsInTheTextIsFoundWhenTheCheckLoads(TestDatabase db) {
        String listed = "SELECT id, total AS amount FROM orders WHERE total <= 0";

        assertThat(refusal("TG003", () -> db.guarded(check(listed, "{total}"))).getMessage())
                .contains(".yaml:2", "{total}", "id, amount");
        assertThat(refusal("TG003", () -> db.guarded(check("SELECT MIN(total) FROM orders", "{total}")))
                        .getMessage())
                .contains("the check lists no rows");
        for (String message : List.of("{id", "id}", "{}")) {
            assertThat(refusal("TG003", () -> db.guarded(check(listed, message)))
                            .getMessage())
                    .contains("{{ or }} for a brace");
        }
    }

    @OnEngines(Engine.H2)
    void anEditThatOnlyAddsAWrongPlaceholderKeepsTheOldChecks(TestDatabase db) throws Exception {
        Shop.create(db);
        Path file = db.file(check(BAD_ORDERS, "Order {id}"));
        Connection connection = TxGate.builder().config(file.toString()).build().wrap(db.bare());
        run(connection, "INSERT INTO orders VALUES (2, 5, NULL)");
        Files.writeString(file, check(BAD_ORDERS, "Order {number}"));
        connection.unwrap(TxGateConnection.class).reload();

        assertThat(violation(() -> run(connection, BAD_ORDER)).messages()).containsExactly("Order 1");
    }

    @OnEngines(Engine.H2)
    void aContractGivesThemAsCustomProperties(TestDatabase db) throws Exception {
        Shop.create(db);
        db.execute(BAD_ORDER);
        String contract = """
                apiVersion: v3.1.0
                kind: DataContract
                id: shop
                version: 1.0.0
                schema:
                  - name: orders
                    quality:
                      - type: sql
                        query: SELECT id, -total AS owed FROM {object} WHERE total < 0
                        mustBe: 0
                        customProperties:
                          - {property: txgate.message, value: "Order {id} owes {owed}."}
                          - {property: txgate, value: {code: OWES, existing: tolerate, mustNotGrow: owed}}
                """;

        CheckViolationException refusal = refused(db, contract, "UPDATE orders SET total = -6");

        assertThat(refusal.messages()).containsExactly("Order 1 owes 6.");
        assertThat(refusal.failures().get(0).check().code()).isEqualTo("OWES");
        assertThat(refusal.getMessage()).contains("got worse");
    }
}
