package dev.txgate.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.TxGate;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckViolationException;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.jooq.tools.jdbc.JDBCUtils;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Each library on each pool, with the gate below the pool and above it. */
class LibrariesIT {
    /** Saves an order with a total of 5 and one line, in one transaction. */
    @FunctionalInterface
    private interface Library {
        void save(DataSource source, long id, int amount) throws SQLException;
    }

    interface Mapper {
        @Insert("INSERT INTO orders (id, total) VALUES (#{id}, 5)")
        void order(@Param("id") long id);

        @Insert("INSERT INTO order_lines (id, order_id, amount) VALUES (#{line}, #{id}, #{amount})")
        void line(@Param("line") String line, @Param("id") long id, @Param("amount") int amount);
    }

    private static void jooq(DataSource source, long id, int amount) throws SQLException {
        SQLDialect dialect;
        try (Connection connection = source.getConnection()) {
            dialect = JDBCUtils.dialect(connection);
        }
        DSL.using(source, dialect).transaction(transaction -> {
            transaction
                    .dsl()
                    .insertInto(table("orders"), field("id"), field("total"))
                    .values(id, 5)
                    .execute();
            transaction
                    .dsl()
                    .insertInto(table("order_lines"), field("id"), field("order_id"), field("amount"))
                    .values("line " + id, id, amount)
                    .execute();
        });
    }

    private static void myBatis(DataSource source, long id, int amount) {
        Configuration configuration = new Configuration(new Environment("shop", new JdbcTransactionFactory(), source));
        configuration.addMapper(Mapper.class);
        try (SqlSession session =
                new SqlSessionFactoryBuilder().build(configuration).openSession(ExecutorType.BATCH)) {
            session.getMapper(Mapper.class).order(id);
            session.getMapper(Mapper.class).line("line " + id, id, amount);
            session.commit();
        }
    }

    private static void jdbi(DataSource source, long id, int amount) {
        Jdbi.create(source).useTransaction(handle -> {
            handle.execute("INSERT INTO orders (id, total) VALUES (?, 5)", id);
            handle.prepareBatch("INSERT INTO order_lines VALUES (?, ?, ?)")
                    .add("line " + id, id, amount)
                    .execute();
        });
    }

    @OnEngines({Engine.H2, Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL})
    void aGoodOrderIsSavedAndABadOneRefusedByNarrowedChecks(TestDatabase db) throws Exception {
        Flyway flyway = Flyway.configure()
                .dataSource(new DriverManagerDataSource(Apps.url(db)))
                .locations("db/migration/" + db.engine().name().toLowerCase(Locale.ROOT))
                .load();
        TxGate.bypass("migrations", flyway::migrate);

        long id = 100;
        for (boolean wrapped : List.of(false, true)) {
            String url = wrapped ? db.url() : Apps.url(db);
            try (HikariDataSource hikari = new HikariDataSource();
                    BasicDataSource dbcp = new BasicDataSource()) {
                hikari.setJdbcUrl(url);
                hikari.setMaximumPoolSize(1);
                dbcp.setUrl(url);
                dbcp.setMaxTotal(1);
                dbcp.setPoolPreparedStatements(true);
                for (DataSource pool : List.of(hikari, dbcp)) {
                    for (Library library :
                            List.<Library>of(LibrariesIT::jooq, LibrariesIT::myBatis, LibrariesIT::jdbi)) {
                        assertGuarded(library, wrapped ? TxGate.load().wrap(pool) : pool, id += 2);
                    }
                }
            }
        }
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(7 + 12 * 5);
        assertThat(db.number("SELECT SUM(amount) FROM order_lines")).isEqualTo(7 + 12 * 5);
    }

    private static void assertGuarded(Library library, DataSource source, long id) throws SQLException {
        Verdicts verdicts;
        try (Connection connection = source.getConnection()) {
            verdicts = Verdicts.of(connection);
        }
        assertThatThrownBy(() -> library.save(source, id, 4)).hasRootCauseInstanceOf(CheckViolationException.class);
        library.save(source, id + 1, 5);

        assertThat(verdicts.takeResults())
                .hasSize(6)
                .extracting(CheckResult::extent)
                .allMatch(CheckResult.Extent::narrowed);
    }
}
