package dev.txgate.internal.capture.keytypes;

import static dev.txgate.internal.capture.keytypes.KeyTypeCase.Family.BINARY;
import static dev.txgate.internal.capture.keytypes.KeyTypeCase.Family.TEXT;
import static dev.txgate.internal.capture.keytypes.KeyTypeCase.Family.TIME;

import dev.txgate.internal.capture.keytypes.KeyTypeCase.Family;
import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Settings that change how keys travel or compare.
 *
 * @param option the real driver's option, or nothing
 * @param sql what the session runs first, or nothing
 * @param families the types on which the settings can bear
 */
record ConnectionSetup(String option, String sql, Set<Family> families) {
    static final ConnectionSetup DEFAULTS = option("", Family.values());

    /** The tables are in {@code tenant}, and the types in {@code public}. */
    private static final String POSTGRESQL_DEFINITIONS = """
            CREATE EXTENSION citext;
            CREATE DOMAIN email AS citext;
            CREATE DOMAIN code AS varchar(8) COLLATE caseless;
            CREATE DOMAIN padded AS char(8);
            CREATE DOMAIN quantity AS int;
            CREATE TYPE mood AS ENUM ('new', 'a', 'A', '', 'Łódź');
            CREATE TYPE pair AS (n numeric, t text);
            CREATE SCHEMA tenant;
            CREATE SCHEMA own;
            CREATE FUNCTION own.same(varchar, varchar) RETURNS boolean IMMUTABLE LANGUAGE sql
              AS 'SELECT lower($1 COLLATE "C") = lower($2 COLLATE "C")';
            ALTER DATABASE %s SET search_path = tenant, public;
            ALTER DATABASE %<s SET jit = off
            """;

    static List<ConnectionSetup> of(Engine engine) {
        return switch (engine) {
            case H2 -> List.of(DEFAULTS, sql("SET TIME ZONE 'Pacific/Apia'", TIME));
            case SQLITE -> List.of(DEFAULTS, option("date_class=TEXT", Family.values()));
            case POSTGRESQL ->
                List.of(
                        DEFAULTS,
                        option("prepareThreshold=-1", Family.values()),
                        option("preferQueryMode=simple", TEXT, TIME),
                        sql("SET SCHEMA 'tenant'", TEXT),
                        sql("SET TIME ZONE 'Pacific/Apia'", TIME),
                        // Last, since the operator stays in the database.
                        sql(
                                "CREATE OPERATOR own.= (LEFTARG = varchar, RIGHTARG = varchar, FUNCTION = own.same); "
                                        + "SET search_path = tenant, own, public",
                                TEXT));
            case MARIADB ->
                List.of(
                        DEFAULTS,
                        option("useServerPrepStmts=true", Family.values()),
                        sql("SET sql_mode = ''", Family.values()),
                        sql("SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH,NO_BACKSLASH_ESCAPES'", TEXT, BINARY),
                        sql("SET NAMES utf8mb3", TEXT));
            case MYSQL ->
                List.of(
                        DEFAULTS,
                        option("useServerPrepStmts=true", Family.values()),
                        sql("SET sql_mode = ''", Family.values()),
                        sql("SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'", TEXT),
                        option("characterEncoding=ISO-8859-1", TEXT, BINARY),
                        option("characterSetResults=ISO-8859-1", TEXT),
                        sql("SET NAMES latin1", TEXT),
                        option("zeroDateTimeBehavior=CONVERT_TO_NULL", TIME),
                        option("zeroDateTimeBehavior=ROUND", TIME));
        };
    }

    /** Prepares the database, and returns a bare connection that can store every value, such as a zero date. */
    static Connection administrator(TestDatabase db) throws SQLException {
        if (db.engine() == Engine.POSTGRESQL) {
            db.createCollation("caseless", "und-u-ks-level1");
            db.createCollation("numeral", "und-u-kn-true");
            db.execute(POSTGRESQL_DEFINITIONS.formatted(db.name()));
        }
        Connection connection = db.bare();
        if (db.engine().isMySqlFamily()) {
            TestDatabase.run(connection, "SET sql_mode = ''");
        }
        connection.setAutoCommit(false);
        return connection;
    }

    /** Returns a bare connection with these settings. */
    Connection connect(TestDatabase db) throws SQLException {
        Connection connection = db.open(option.isEmpty() ? db.url() : db.url(option));
        if (!sql.isEmpty()) {
            TestDatabase.run(connection, sql);
        }
        return connection;
    }

    private static ConnectionSetup option(String option, Family... families) {
        return new ConnectionSetup(option, "", Set.of(families));
    }

    private static ConnectionSetup sql(String sql, Family... families) {
        return new ConnectionSetup("", sql, Set.of(families));
    }

    @Override
    public String toString() {
        return equals(DEFAULTS) ? "default settings" : option + sql;
    }
}
