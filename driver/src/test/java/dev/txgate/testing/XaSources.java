package dev.txgate.testing;

import com.mysql.cj.jdbc.MysqlXADataSource;
import java.sql.SQLException;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;

/** Each driver's own XA data source. */
public final class XaSources {
    private XaSources() {}

    public static XADataSource of(TestDatabase db) throws SQLException {
        return switch (db.engine()) {
            case H2 -> {
                JdbcDataSource source = new JdbcDataSource();
                source.setURL(db.url());
                yield source;
            }
            case POSTGRESQL -> {
                PGXADataSource source = new PGXADataSource();
                source.setUrl(db.url());
                yield source;
            }
            case MARIADB -> new MariaDbDataSource(db.url());
            case MYSQL -> {
                MysqlXADataSource source = new MysqlXADataSource();
                source.setUrl(db.url());
                yield source;
            }
            case SQLITE -> throw new SQLException("SQLite has no XA");
        };
    }
}
