package dev.txgate.differential;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** Options of a real driver that change its protocol or its counts, written as in a URL, and where they are given. */
record DriverOptions(String text, Source source) {
    static final DriverOptions DEFAULTS = new DriverOptions("", Source.URL);

    private static final String PGJDBC = """
            autosave=always
            autosave=conservative
            autosave=always&cleanupSavepoints=true
            prepareThreshold=-1
            prepareThreshold=0
            prepareThreshold=1
            preferQueryMode=simple
            preferQueryMode=extendedForPrepared
            preferQueryMode=extendedCacheEverything
            reWriteBatchedInserts=true
            binaryTransfer=false&preparedStatementCacheQueries=0
            stringtype=unspecified
            defaultRowFetchSize=1
            readOnlyMode=always
            readOnlyMode=ignore
            quoteReturningIdentifiers=false
            """;

    private static final String CONNECTOR_J = """
            useServerPrepStmts=true
            useServerPrepStmts=true&cachePrepStmts=true
            rewriteBatchedStatements=true
            rewriteBatchedStatements=true&useServerPrepStmts=true
            useAffectedRows=true
            allowMultiQueries=true
            useCursorFetch=true&defaultFetchSize=1
            useLocalSessionState=true
            useLocalSessionState=true&useLocalTransactionState=true
            elideSetAutoCommits=true
            continueBatchOnError=false
            characterEncoding=ISO-8859-1
            maxRows=1
            """;

    private static final String MARIADB = """
            useServerPrepStmts=true
            useServerPrepStmts=true&cachePrepStmts=false
            useBulkStmts=true
            useBulkStmts=true&useServerPrepStmts=true
            useBulkStmtsForInserts=false
            rewriteBatchedStatements=true
            useAffectedRows=true
            allowMultiQueries=true
            returnMultiValuesGeneratedIds=true
            defaultFetchSize=1
            disablePipeline=true
            transactionIsolation=READ-COMMITTED
            """;

    /** Where an application gives the options. */
    enum Source {
        URL,
        PROPERTIES
    }

    /** Returns the options to try on an engine, all in the URL, with the defaults first. */
    static List<DriverOptions> of(Engine engine) {
        String lines = switch (engine) {
            case POSTGRESQL -> PGJDBC;
            case MYSQL -> CONNECTOR_J;
            case MARIADB -> MARIADB;
            case H2, SQLITE -> "";
        };
        return Stream.concat(Stream.of(DEFAULTS), lines.lines().map(line -> new DriverOptions(line, Source.URL)))
                .toList();
    }

    /** Returns these options from each source. */
    List<DriverOptions> fromEachSource() {
        return text.isEmpty()
                ? List.of(this)
                : Stream.of(Source.values())
                        .map(each -> new DriverOptions(text, each))
                        .toList();
    }

    /** Connects to a bare or a guarded URL that came from {@link TestDatabase}. */
    Connection connect(String url) throws SQLException {
        if (source == Source.URL) {
            return DriverManager.getConnection(text.isEmpty() ? url : url + "&" + text);
        }
        Properties properties = new Properties();
        Stream.of(text.split("&"))
                .map(option -> option.split("=", 2))
                .forEach(pair -> properties.setProperty(pair[0], pair[1]));
        return DriverManager.getConnection(url, properties);
    }

    @Override
    public String toString() {
        return text.isEmpty() ? "default options" : text + " in the " + source;
    }
}
