package dev.txgate.differential;

import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Uses a connection as an application does, and writes all that it can observe into a {@link Transcript}. */
final class Client {
    private final Connection connection;
    private final boolean readsUnrequestedKeys;
    private final Transcript transcript = new Transcript();
    private final List<String> failedSteps = new ArrayList<>();
    private final Set<Statement> requestingKeys = Collections.newSetFromMap(new IdentityHashMap<>());

    /** How a statement asks for generated keys. */
    enum Keys {
        NOT_REQUESTED,
        DECLINED,
        REQUESTED,
        BY_NAME,
        OF_ANOTHER_COLUMN
    }

    /** JDBC calls that return nothing. */
    @FunctionalInterface
    interface Action {
        void run() throws SQLException;
    }

    Client(Connection connection, boolean readsUnrequestedKeys) {
        this.connection = connection;
        this.readsUnrequestedKeys = readsUnrequestedKeys;
    }

    static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }

    Connection connection() {
        return connection;
    }

    Transcript transcript() {
        return transcript;
    }

    /** Returns the steps that threw. A getter that a driver does not support is not among them. */
    List<String> failedSteps() {
        return failedSteps;
    }

    /** Records a getter's answer. */
    void observe(String label, Transcript.Call call) {
        transcript.record(label, call);
    }

    /** Records a step of the work, and returns whether it succeeded. */
    boolean step(String label, Transcript.Call call) {
        boolean succeeded = transcript.record(label, call);
        if (!succeeded) {
            failedSteps.add(label);
        }
        return succeeded;
    }

    void perform(String label, Action action) {
        step(label, () -> {
            action.run();
            return "done";
        });
    }

    /** Runs each text with {@code execute}, on one plain statement. */
    void execute(String... texts) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : texts) {
                execute(sql, statement, () -> statement.execute(sql));
            }
        }
    }

    /** Records a call of {@code execute}, and walks through all of its results. */
    void execute(String label, Statement statement, Transcript.Call call) {
        if (step(label, call)) {
            // The rows come first: SQLite's driver cannot fetch keys while a write's result is unread.
            observe(label + " > getResultSet", statement::getResultSet);
            observeOutcome(label, statement);
            observe(label + " > the number of further results", () -> walkFurtherResults(label, statement));
        }
    }

    private int walkFurtherResults(String label, Statement statement) throws SQLException {
        int results = 0;
        while (results < 10 && (statement.getMoreResults() || statement.getUpdateCount() != -1)) {
            results++;
            observe(label + " > getUpdateCount", statement::getUpdateCount);
            observe(label + " > getResultSet", statement::getResultSet);
        }
        return results;
    }

    /** Runs a text with {@code executeUpdate}, on a plain statement. */
    void update(String sql, Keys keys) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            send(sql + " with keys " + keys, noted(statement, keys), () -> switch (keys) {
                case NOT_REQUESTED -> statement.executeUpdate(sql);
                case DECLINED -> statement.executeUpdate(sql, Statement.NO_GENERATED_KEYS);
                case REQUESTED -> statement.executeUpdate(sql, Statement.RETURN_GENERATED_KEYS);
                case BY_NAME -> statement.executeUpdate(sql, new String[] {"id"});
                case OF_ANOTHER_COLUMN -> statement.executeUpdate(sql, new String[] {"total"});
            });
        }
    }

    /** Prepares a text, and runs it once for each row of values. */
    void prepared(String sql, Keys keys, List<?>... rows) throws SQLException {
        try (PreparedStatement statement = prepare(sql, keys)) {
            for (List<?> row : rows) {
                bind(statement, row);
                execute(sql + " " + row + " with keys " + keys, statement, statement::execute);
            }
        }
    }

    void preparedBatch(String sql, Keys keys, List<?>... rows) throws SQLException {
        try (PreparedStatement statement = prepare(sql, keys)) {
            for (List<?> row : rows) {
                bind(statement, row);
                statement.addBatch();
            }
            send("batch of " + sql + " with keys " + keys, statement, statement::executeBatch);
        }
    }

    void batch(String... texts) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : texts) {
                statement.addBatch(sql);
            }
            send("batch " + List.of(texts), statement, statement::executeBatch);
        }
    }

    /** Records a call that runs the statement, and what the statement then tells. */
    void send(String label, Statement statement, Transcript.Call call) {
        if (step(label, call)) {
            observeOutcome(label, statement);
        }
    }

    /** Records the metadata of a prepared statement's parameters and results. */
    void describe(String label, PreparedStatement statement) {
        observe(label + " > getParameterMetaData", () -> {
            ParameterMetaData parameters = statement.getParameterMetaData();
            observe(label + " > getParameterCount", parameters::getParameterCount);
            return parameters.getParameterTypeName(1);
        });
        observe(label + " > getMetaData", () -> columns(statement.getMetaData()));
    }

    static List<Object> columns(ResultSetMetaData metaData) throws SQLException {
        if (metaData == null) {
            return null;
        }
        List<Object> columns = new ArrayList<>();
        for (int i = 1; i <= metaData.getColumnCount(); i++) {
            columns.add(row(
                    metaData.getTableName(i),
                    metaData.getColumnName(i),
                    metaData.getColumnTypeName(i),
                    metaData.getColumnClassName(i),
                    metaData.getPrecision(i),
                    metaData.isNullable(i),
                    metaData.isAutoIncrement(i)));
        }
        return columns;
    }

    /** Commits if the connection is in manual mode. */
    void commit() throws SQLException {
        if (!connection.getAutoCommit()) {
            perform("commit", connection::commit);
        }
    }

    void observeConnection() {
        observe("the connection's warnings", connection::getWarnings);
        observe("getAutoCommit", connection::getAutoCommit);
        observe("getTransactionIsolation", connection::getTransactionIsolation);
        observe("isReadOnly", connection::isReadOnly);
    }

    private void observeOutcome(String label, Statement statement) {
        observe(label + " > getUpdateCount", statement::getUpdateCount);
        observe(label + " > getWarnings", statement::getWarnings);
        if (readsUnrequestedKeys || requestingKeys.contains(statement)) {
            observe(label + " > getGeneratedKeys", statement::getGeneratedKeys);
        }
    }

    private <S extends Statement> S noted(S statement, Keys keys) {
        if (keys != Keys.NOT_REQUESTED && keys != Keys.DECLINED) {
            requestingKeys.add(statement);
        }
        return statement;
    }

    private PreparedStatement prepare(String sql, Keys keys) throws SQLException {
        PreparedStatement statement = switch (keys) {
            case NOT_REQUESTED -> connection.prepareStatement(sql);
            case DECLINED -> connection.prepareStatement(sql, Statement.NO_GENERATED_KEYS);
            case REQUESTED -> connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS);
            case BY_NAME -> connection.prepareStatement(sql, new String[] {"id"});
            case OF_ANOTHER_COLUMN -> connection.prepareStatement(sql, new String[] {"total"});
        };
        return noted(statement, keys);
    }

    private static void bind(PreparedStatement statement, List<?> row) throws SQLException {
        for (int i = 0; i < row.size(); i++) {
            statement.setObject(i + 1, row.get(i));
        }
    }
}
