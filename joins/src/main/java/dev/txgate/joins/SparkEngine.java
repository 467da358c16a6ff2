package dev.txgate.joins;

import dev.txgate.api.JoinEngine;
import java.sql.SQLException;
import java.util.Map;

/** Joins on a Spark that the user supplies. This class names none of Spark's, so that it loads without one. */
public final class SparkEngine implements JoinEngine {
    /** For the service loader. */
    public SparkEngine() {}

    @Override
    public String name() {
        return "spark";
    }

    @Override
    public Workspace open(Map<String, String> settings) throws SQLException {
        try {
            Class.forName("org.apache.spark.sql.SparkSession", false, SparkEngine.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            throw new SQLException(
                    "Spark is not on the class path; start with spark-submit, or add org.apache.spark:spark-sql_2.13",
                    "42000");
        }
        return SparkWorkspace.open(settings);
    }
}
