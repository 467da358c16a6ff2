package dev.txgate.internal.oldrows;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.assertj.core.api.SoftAssertions;

/** Each line is a type, a value, and the nearest other value. */
class OldValuesTest {
    private static final String EVERYWHERE = """
        BIGINT | -9223372036854775807 | -9223372036854775806
        DOUBLE PRECISION | 0.30000000000000004e0 | 0.3e0
        VARCHAR(20) | 'é"😀, ''x' | 'É"😀, ''x'
        VARCHAR(20) | '' | NULL
        VARCHAR(20) | 'a ' | 'a'
        CHAR(5) | 'ab' | 'aB'
        DATE | '1500-02-28' | '1500-03-01'
        BOOLEAN | TRUE | FALSE
        """;

    private static final Map<Engine, String> TYPES = Map.of(POSTGRESQL, """
        numeric | 1.50 | 1.5
        numeric | 'NaN' | 0
        real | 1.0000001 | 1
        timestamp | '2026-03-29 02:30:00.000001' | '2026-03-29 02:30:00'
        timestamptz | 'infinity' | '2026-01-01 00:00+05'
        timetz | '10:00+02' | '08:00+00'
        interval | '1 mon -2 days' | '28 days'
        bytea | '\\x00ff' | '\\x00fe'
        bit(3) | B'101' | B'100'
        json | '{"a":  1}' | '{"a": 1}'
        jsonb | '"x"' | 'null'
        int[] | '[0:1]={1,NULL}' | '{1,NULL}'
        text[] | '{"a,b"}' | '{a,b}'
        uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'
        inet | '10.0.0.1' | '10.0.0.1/8'
        point | '(0.1,2)' | '(0.1,3)'
        int4range | 'empty' | '[1,2)'
        money | 1.01 | 1.02
        xml | '<a/>' | '<b/>'
        mood | 'sad' | 'ok'
        pair | '(,)' | NULL
        positive | 1 | 2
        """, MYSQL, """
        BIGINT UNSIGNED | 18446744073709551615 | 18446744073709551614
        INT(5) ZEROFILL | 7 | 8
        DECIMAL(40,10) | 123456789012345678901234567890.0000000001 | 123456789012345678901234567890
        FLOAT | 1.0000001 | 1
        DATETIME(6) | '2026-03-29 02:30:00.000001' | '2026-03-29 02:30:00'
        TIMESTAMP(3) NULL | '2026-10-25 02:30:00.001' | '2026-10-25 02:30:00'
        TIME(1) | '-838:00:00.5' | '-838:00:00'
        YEAR | 1999 | 2000
        BIT(9) | b'100000001' | b'1'
        BLOB | X'00FF' | X'00FE'
        LONGBLOB | REPEAT(X'FF', 70000) | CONCAT(REPEAT(X'FF', 69999), X'FE')
            LONGTEXT | REPEAT('é', 70000) | CONCAT(REPEAT('é', 69999), 'e')
            BINARY(3) | X'01' | X'02'
        TEXT | 'a\\\\b' | 'ab'
        VARCHAR(9) CHARACTER SET latin1 | 'é' | 'e'
        JSON | '{"a": "é"}' | '{"a": "e"}'
        ENUM('b','a') | 'b' | 'a'
        SET('a','b') | 'a,b' | 'a'
        POINT | POINT(1, 2) | POINT(1, 3)
        """, H2, """
        DECIMAL(40,10) | 123456789012345678901234567890.0000000001 | 123456789012345678901234567890
        DECFLOAT | 1e-50 | 0
        REAL | 1.0000001 | 1
        TIMESTAMP(9) | '2026-03-29 02:30:00.000000001' | '2026-03-29 02:30:00'
        TIMESTAMP WITH TIME ZONE | '2026-01-01 05:00:00+05' | '2026-01-01 00:00:00+00'
        INTERVAL DAY TO HOUR | INTERVAL '1 2' DAY TO HOUR | INTERVAL '1 3' DAY TO HOUR
        VARBINARY | X'00FF' | X'00FE'
        BLOB | X'00FF' | X'00FE'
        CLOB | 'a' | 'b'
        UUID | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'
        JSON | JSON '{"a": 1}' | JSON '{"a": 2}'
        ENUM('b','a') | 'b' | 'a'
        VARCHAR ARRAY | ARRAY['a, b'] | ARRAY['a', 'b']
        VARCHAR_IGNORECASE | 'a' | 'A'
        """, SQLITE, """
        BLOB | X'00FF' | X'00FE'
        BLOB | 1 | '1'
        INTEGER | 'text' | 1.5
        REAL | 9e999 | 1e308
        REAL | 5e-324 | 0
        TEXT | 'a' || char(0) || 'b' | 'a' || char(0) || 'c'
        TEXT COLLATE NOCASE | 'a' | 'A'
        """);

    @OnEngines
    void anOldValueOfAnyTypeComesBackAsItWasStored(TestDatabase db) throws SQLException {
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE TYPE mood AS ENUM ('sad', 'ok')",
                    "CREATE TYPE pair AS (a int, b text)",
                    "CREATE DOMAIN positive AS int CHECK (VALUE > 0)");
        }
        List<String[]> cases = (EVERYWHERE + TYPES.get(db.engine() == MARIADB ? MYSQL : db.engine()))
                .lines()
                .map(line -> line.split(" \\| "))
                .toList();
        StringJoiner columns = new StringJoiner(", ");
        StringJoiner values = new StringJoiner(", ");
        StringJoiner checks = new StringJoiner(", ", "checks: [", "]");
        for (int i = 0; i < cases.size(); i++) {
            columns.add("c" + i + " " + cases.get(i)[0]);
            values.add(cases.get(i)[1]);
            checks.add("{name: c%1$d, metric: immutable, table: t, column: c%1$d}".formatted(i));
        }
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, " + columns + ")",
                "INSERT INTO t VALUES (1, 0, " + values + ")");
        Connection connection = db.guarded(checks.toString());
        run(connection, "UPDATE t SET n = 1 WHERE id = 1");
        connection.commit();
        SoftAssertions softly = new SoftAssertions();
        for (int i = 0; i < cases.size(); i++) {
            run(connection, "UPDATE t SET c" + i + " = " + cases.get(i)[2] + " WHERE id = 1");
            softly.assertThatThrownBy(connection::commit)
                    .as(String.join(" ", cases.get(i)))
                    .hasMessageStartingWith("Commit refused and rolled back: c" + i + " (1)\n");
        }
        softly.assertAll();
    }

    @OnEngines
    void anOldValueComparesAsItsColumnDoes(TestDatabase db) throws SQLException {
        String caseless = switch (db.engine()) {
            case H2 -> "VARCHAR_IGNORECASE";
            case SQLITE -> "TEXT COLLATE NOCASE";
            case POSTGRESQL -> "citext";
            default -> "VARCHAR(9)";
        };
        if (db.engine() == POSTGRESQL) {
            db.execute("CREATE EXTENSION citext");
        }
        db.execute(
                "CREATE TABLE t (code " + caseless + " PRIMARY KEY, n INT, price DECIMAL(9,2))",
                "INSERT INTO t VALUES ('ab', 10, 0.25)");
        Connection connection = db.guarded("""
        checks:
          - {name: same, table: t, query: "SELECT o.code, n.code AS now FROM old_rows o, new_rows n WHERE o.code = 'AB' AND o.n > 9 AND o.n = '10' AND o.price * 4 = 1"}
        """);
        run(connection, "UPDATE t SET code = 'Ab' WHERE n = 10");
        assertThat(connection
                        .unwrap(TxGateConnection.class)
                        .check()
                        .failures()
                        .get(0)
                        .rows()
                        .values())
                .hasToString("[[ab, Ab]]");
    }
}
