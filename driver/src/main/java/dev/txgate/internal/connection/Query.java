package dev.txgate.internal.connection;

import java.util.ArrayList;
import java.util.List;

/** SQL for a prepared statement, and the values of its parameters. */
public record Query(String sql, List<Object> parameters) {

    public static Query of(String sql, Object... parameters) {
        return new Query(sql, List.of(parameters));
    }

    /** Builds a query from parts. */
    public static final class Builder {
        private final StringBuilder sql = new StringBuilder();
        private final List<Object> parameters = new ArrayList<>();

        public Builder add(String text) {
            sql.append(text);
            return this;
        }

        public Builder add(Query query) {
            parameters.addAll(query.parameters());
            return add(query.sql());
        }

        public Builder add(String placeholder, Object parameter) {
            parameters.add(parameter);
            return add(placeholder);
        }

        public Query build() {
            return new Query(sql.toString(), parameters);
        }
    }
}
