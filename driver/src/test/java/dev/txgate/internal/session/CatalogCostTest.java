package dev.txgate.internal.session;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Relay;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The catalog costs what is used, and what is not read cannot hide a write. */
class CatalogCostTest {

    /** Returns the round trips of one tenant's request. */
    private static int request(Relay relay, Connection connection, String tenant, int id) throws SQLException {
        relay.takeRoundTrips();
        connection.setSchema(tenant);
        run(connection, "INSERT INTO orders VALUES (" + id + ", 1)");
        connection.commit();
        return relay.takeRoundTrips();
    }

    private static int connecting(TestDatabase db, Relay relay, String url) throws SQLException {
        relay.takeRoundTrips();
        db.open(url).close();
        return relay.takeRoundTrips();
    }

    @OnEngines(POSTGRESQL)
    void aTenantsFirstRequestReadsItsOwnSchemaAlone(TestDatabase db) throws Exception {
        for (int from = 0; from < 1000; from += 250) {
            db.execute(
                    "DO $$ BEGIN FOR i IN %d..%d LOOP EXECUTE format('CREATE SCHEMA t%%s; CREATE TABLE t%%1$s.orders (id INT PRIMARY KEY, total INT)', i); END LOOP; END $$"
                            .formatted(from, from + 249));
        }
        try (Relay relay = new Relay(db)) {
            Connection bare = db.open(relay.url());
            Connection guarded = db.open(db.guardedUrl(relay.url(), Shop.POSITIVE));
            bare.setAutoCommit(false);
            guarded.setAutoCommit(false);
            int base = request(relay, bare, "t7", 1);
            List<String> sent = new CopyOnWriteArrayList<>();
            relay.onStatement(sql -> {
                sent.add(sql);
                return sql;
            });

            assertThat(request(relay, guarded, "t7", 2) - base).isLessThanOrEqualTo(4);
            assertThat(sent).anyMatch(sql -> sql.contains("nspname = ANY (CAST(ARRAY['pg_catalog', 'public', 't7']"));
            assertThat(request(relay, guarded, "t8", 2) - base).isLessThanOrEqualTo(4);
            assertThat(request(relay, guarded, "t7", 3) - base).isLessThanOrEqualTo(1);
            run(guarded, "UPDATE t7.orders SET total = 0");
            Shop.violation(guarded::commit);
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aNewConnectionReadsNoCatalogEvenIfItIsTheOnlyOne(TestDatabase db) throws Exception {
        Shop.create(db);
        try (Relay relay = new Relay(db)) {
            String url = db.guardedUrl(relay.url(), Shop.ALL);
            connecting(db, relay, relay.url());
            int bare = connecting(db, relay, relay.url());

            assertThat(connecting(db, relay, url) - bare).as("the first").isLessThanOrEqualTo(8);
            assertThat(connecting(db, relay, url) - bare).isLessThanOrEqualTo(2);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void anotherDatabaseCostsFourTripsAtMost(TestDatabase db) throws Exception {
        try (TestDatabase tenant = db.sibling();
                Relay relay = new Relay(db)) {
            Shop.create(db);
            Shop.create(tenant);
            Connection guarded = db.open(db.guardedUrl(relay.url(), Shop.ALL));
            guarded.setCatalog(tenant.name());
            relay.takeRoundTrips();

            run(guarded, "SELECT * FROM notes");
            assertThat(relay.takeRoundTrips()).isLessThanOrEqualTo(1 + 4);
            Shop.violation(() -> run(guarded, "INSERT INTO orders (total) VALUES (0)"));
        }
    }

    @OnEngines(POSTGRESQL)
    void aTemporaryTableAndAnExtensionsOverloadsCostNothing(TestDatabase db) throws Exception {
        Shop.create(db);
        db.execute("CREATE EXTENSION citext", "CREATE EXTENSION pgcrypto");
        try (Relay relay = new Relay(db)) {
            String url = db.guardedUrl(relay.url(), Shop.POSITIVE);
            Connection one = db.open(url);
            Connection other = db.open(url);
            relay.takeRoundTrips();

            run(
                    one,
                    "CREATE TEMP TABLE scratch (LIKE orders)",
                    "CREATE INDEX ON scratch (id)",
                    "INSERT INTO scratch (id, total) VALUES (1, 0)",
                    "DROP TABLE scratch");
            run(other, "SELECT max(replace(note, 'a', 'b')), gen_random_uuid() FROM orders");
            assertThat(relay.takeRoundTrips()).isEqualTo(5);
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aWriteThatComesBackFromAnotherSchemaIsChecked(TestDatabase db) throws Exception {
        Shop.create(db);
        try (TestDatabase sibling = db.sibling()) {
            String other = db.engine() == POSTGRESQL ? "other" : sibling.name();
            String bad =
                    "INSERT INTO " + (db.engine() == POSTGRESQL ? "public" : db.name()) + ".orders (total) VALUES (0)";
            if (db.engine() == POSTGRESQL) {
                db.execute(
                        "CREATE SCHEMA other",
                        "CREATE TABLE other.inbox (id INT REFERENCES notes ON DELETE CASCADE)",
                        "INSERT INTO notes VALUES (1, 1); INSERT INTO other.inbox VALUES (1)",
                        "CREATE FUNCTION other.back() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN " + bad
                                + "; RETURN NULL; END'",
                        "CREATE TRIGGER back AFTER INSERT OR DELETE ON other.inbox FOR EACH ROW EXECUTE FUNCTION other.back()",
                        "CREATE FUNCTION other.put() RETURNS int LANGUAGE sql AS '" + bad + " RETURNING 1'");
                Connection cascading = db.open(db.guardedUrl(Shop.POSITIVE));
                Shop.violation(() -> run(cascading, "DELETE FROM notes"));
            } else {
                sibling.execute(
                        "CREATE TABLE inbox (id INT)",
                        "CREATE TRIGGER back AFTER INSERT ON inbox FOR EACH ROW " + bad,
                        "CREATE FUNCTION put() RETURNS INT DETERMINISTIC BEGIN " + bad + "; RETURN 1; END");
            }
            for (String write : List.of("INSERT INTO " + other + ".inbox VALUES (1)", "SELECT " + other + ".put()")) {
                Connection connection = db.open(db.guardedUrl(Shop.POSITIVE));
                Shop.violation(() -> run(connection, write));
            }
            Connection moving = db.open(db.guardedUrl(Shop.POSITIVE));
            run(moving, db.engine() == POSTGRESQL ? "SET search_path = other" : "USE " + other);
            Shop.violation(() -> run(moving, "SELECT put()"));
            db.execute(
                    db.engine() == POSTGRESQL
                            ? "CREATE FUNCTION passing_on() RETURNS int LANGUAGE plpgsql SET search_path = other AS 'BEGIN INSERT INTO inbox VALUES (1); RETURN 1; END'"
                            : "CREATE FUNCTION passing_on() RETURNS INT DETERMINISTIC RETURN " + other + ".put()");
            Connection calling = db.open(db.guardedUrl(Shop.POSITIVE));
            Shop.violation(() -> run(calling, "SELECT passing_on()"));
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
        }
    }
}
