package dev.txgate.joins;

import org.apache.spark.sql.jdbc.JdbcDialect;
import org.apache.spark.sql.jdbc.JdbcDialects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.Option;

/** Tells Spark what it does not know of some databases: how they quote a name, and that a UUID can be read as text. */
final class SparkDialect extends JdbcDialect {
    private static final long serialVersionUID = 1L;
    private static final SparkDialect[] ALL = {
        new SparkDialect("jdbc:mariadb:", "`"), new SparkDialect("jdbc:h2:", "\"")
    };

    private final String scheme;
    private final String quote;

    private SparkDialect(String scheme, String quote) {
        this.scheme = scheme;
        this.quote = quote;
    }

    /** Doing it again changes nothing. */
    static synchronized void register() {
        for (SparkDialect dialect : ALL) {
            JdbcDialects.registerDialect(dialect);
        }
    }

    @Override
    public boolean canHandle(String url) {
        return url.startsWith(scheme);
    }

    @Override
    public String quoteIdentifier(String name) {
        return quote + name.replace(quote, quote + quote) + quote;
    }

    @Override
    public Option<DataType> getCatalystType(int code, String type, int size, MetadataBuilder metadata) {
        return "uuid".equalsIgnoreCase(type) ? Option.apply(DataTypes.StringType) : Option.empty();
    }
}
