package dev.txgate.internal.gate;

import dev.txgate.internal.audit.Origin;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.Isolation;
import dev.txgate.internal.dialect.LockTable;
import dev.txgate.internal.dialect.Race;
import dev.txgate.internal.dialect.ServerInfo;
import dev.txgate.internal.dialect.Session;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Table;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.gate.Database.Snapshot;
import dev.txgate.internal.gate.Database.Texts;
import dev.txgate.internal.sql.Footprint;
import dev.txgate.internal.sql.Script;
import dev.txgate.internal.sql.Script.Trait;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Vocabulary;
import dev.txgate.internal.sql.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one physical connection knows of its session and of the catalog, and when that has to be read again. It reads
 * nothing while nothing has changed.
 */
final class Outlook {
    final Editions editions;

    /** The database under the configuration that the transaction started with. */
    Database database;

    /** Gives more connections like this one, if that is known. */
    @Nullable
    Origin origin;

    private final Dialect dialect;

    /** Whether the application holds the real connection, through which it can write unseen at any time. */
    boolean exposed;

    /** Shared by the plain statements that were made since JDBC last changed the namespace. */
    Birthplace birthplace = new Birthplace(null);

    private Texts texts;
    private @Nullable Session session;
    private @Nullable Namespace home;
    private boolean sessionIsStale = true;
    private boolean sessionWasChanged;
    private boolean changedThroughJdbc;

    private @Nullable Snapshot snapshot;
    private @Nullable Plan plan;
    private boolean catalogIsStale;
    private long loads;

    /** Whether the transaction has definitions of its own, which no other connection may be told of yet. */
    private boolean defines;

    /** The generation that the snapshot was last found good for. */
    private long generationSeen = -1;

    private final Set<Isolation> levels = EnumSet.noneOf(Isolation.class);
    private boolean started;
    private boolean untouched = true;
    private long startedAt;
    private long generationAtStart;
    private int deallocations;

    /** The text that the session has carried unchanged throughout the transaction. */
    private TextKeys textKeys = TextKeys.ALL;

    Outlook(Editions editions) {
        this.editions = editions;
        database = editions.current();
        dialect = database.dialect;
        texts = database.texts(dialect.syntax());
    }

    /** Reads what can be read without opening a transaction, so that the first one pays nothing and errors come early. */
    void connect(Wire wire, boolean alone) throws SQLException {
        Connection connection = wire.connection();
        catalogIsStale |= alone;
        if (database.rules.hasMetrics) {
            dialect.functions().install(wire);
        }
        String lockTable = database.configuration.concurrency().lockTable();
        boolean autoCommit = connection.getAutoCommit();
        if (lockTable != null && dialect.protocol().usesLockTable() && !database.lockTableIsReady) {
            connection.setAutoCommit(true);
            LockTable.prepare(
                    wire,
                    lockTable,
                    dialect.writer().tableOptions(),
                    dialect.writer().unlimited());
            connection.setAutoCommit(autoCommit);
            database.lockTableIsReady = true;
            database.generation.incrementAndGet();
        }
        if (autoCommit) {
            Plan unused = plan(wire, true);
        }
    }

    /** Moves to another configuration, between transactions. What is known of the session stays. */
    void adopt(Database other, Wire wire) throws SQLException {
        if (other != database) {
            if (other.rules.hasMetrics && !database.rules.hasMetrics) {
                dialect.functions().install(wire);
            }
            database = other;
            texts = other.texts(texts.syntax);
            snapshot = null;
            plan = null;
        }
    }

    // Transactions

    /** Returns whether the transaction has sent nothing through the wrappers yet. */
    boolean isUntouched() {
        return untouched;
    }

    /** Called before anything that may take the transaction's snapshot. */
    void start() {
        untouched = false;
        if (!started) {
            started = true;
            startedAt = Race.now();
            generationAtStart = database.generation.get();
        }
    }

    /** Called where a transaction begins after statements that each committed. */
    void restart() {
        started = false;
        if (exposed) {
            start();
        }
        untouched = true;
    }

    /** Called when the transaction has ended for certain. */
    void ended() {
        undone();
        if (defines) {
            database.generation.incrementAndGet();
        }
        defines = false;
        sessionWasChanged = false;
        textKeys = session == null ? TextKeys.ALL : session.textKeys();
        if (snapshot != null) {
            generationSeen = snapshot.generation;
        }
        if (levels.size() > 1 && session != null) {
            levels.retainAll(Set.of(session.isolation()));
        }
        restart();
    }

    /** Called when some of the transaction may have been rolled back, settings and definitions included. */
    void undone() {
        sessionIsStale |= sessionWasChanged;
        catalogIsStale |= defines;
    }

    /** Notes what a statement that was sent may have changed. */
    void ran(Script script, boolean ranUnknownCode) {
        if (script.has(Trait.CHANGES_SESSION) || ranUnknownCode) {
            sessionIsStale = true;
            sessionWasChanged = true;
        }
        if (script.has(Trait.NAMES_ISOLATION) && !dialect.transactions().reportsOpenTransactionLevel()) {
            // It may hold for one transaction only, and then cannot be read back.
            levels.addAll(Set.of(Isolation.READ_COMMITTED, Isolation.SERIALIZABLE));
            if (script.has(Trait.NAMES_READ_UNCOMMITTED)) {
                levels.add(Isolation.READ_UNCOMMITTED);
            }
        }
        if (script.has(Trait.DEALLOCATES)) {
            deallocations++;
        }
        if (script.has(Trait.DEFINES)) {
            defines = true;
            catalogIsStale = true;
            database.generation.incrementAndGet();
        }
    }

    /** Returns how often the application has dropped the session's prepared statements. */
    int deallocations() {
        return deallocations;
    }

    /** Called when SQL that was written for the cached catalog has failed, as it does after a migration. */
    void suspectCatalog() {
        catalogIsStale = true;
    }

    /** Called before JDBC changes where names resolve. */
    void leaveNamespace(Wire wire) throws SQLException {
        rememberHome(wire);
        birthplace.namespace = binding(wire);
        birthplace = new Birthplace(null);
        sessionIsStale = true;
        sessionWasChanged = true;
        changedThroughJdbc = true;
    }

    void levelChanged(Isolation level, boolean inTransaction) {
        changedThroughJdbc = true;
        if (levels.size() == 1
                && (!inTransaction || !started || dialect.transactions().reportsOpenTransactionLevel())) {
            levels.clear();
        }
        levels.add(level);
        if (session != null) {
            session = session.at(level);
        }
    }

    /** Called when the connection goes back to a pool below, which resets what was changed through JDBC. */
    void returned() {
        sessionIsStale |= changedThroughJdbc;
        if (changedThroughJdbc) {
            levels.clear();
        }
        changedThroughJdbc = false;
    }

    Race race(Wire wire) throws SQLException {
        ServerInfo server = session(wire).server();
        return new Race(
                levels,
                startedAt,
                database.configuration.concurrency().lockTable(),
                database.configuration.concurrency().bestEffort(),
                snapshot == null ? null : snapshot.catalog.cluster(),
                server,
                false);
    }

    TextKeys textKeys() {
        return textKeys;
    }

    /** Returns a set that tells which privileges the session lacks on a table of the last plan. */
    Set<Table.Quirk> quirks(Wire wire, Table table) throws SQLException {
        return Objects.requireNonNull(snapshot)
                .quirks(wire, table, session(wire).role());
    }

    /** Returns whether a statement might write, without reading the catalog to be sure. */
    boolean mayWrite(Script script) {
        Footprint footprint = script.pending();
        return footprint.hasWrites()
                || !footprint.calls().stream().allMatch(Vocabulary::isBuiltIn)
                || (plan != null && footprint.words().stream().anyMatch(plan.riskyWords::containsKey));
    }

    // Reading

    /** Reads where names resolve before the session first changes that. */
    private void rememberHome(Wire wire) throws SQLException {
        if (home == null && !database.rules.isEmpty()) {
            start();
            Session unused = session(wire);
        }
    }

    /** Returns the namespace that a statement which is made now may keep to; null if it follows the session. */
    @Nullable
    Namespace binding(Wire wire) throws SQLException {
        if (database.rules.isEmpty() || !dialect.transactions().bindsStatementsToSchema()) {
            return null;
        }
        if (sessionIsStale) {
            start();
        }
        return session(wire).namespace();
    }

    /** Returns whether the session, as it was last read, is no longer where the statement was made. */
    boolean hasLeft(Birthplace place) {
        return place.namespace != null && session != null && !place.namespace.equals(session.namespace());
    }

    /** Returns the plan for a place that the session {@link #hasLeft has left}, on the catalog of the last plan. */
    Plan planAt(Birthplace place) {
        return Objects.requireNonNull(snapshot)
                .plan(Objects.requireNonNull(place.namespace), Objects.requireNonNull(home));
    }

    Sql sql(String text, Wire wire) throws SQLException {
        if (sessionIsStale
                && !database.rules.isEmpty()
                && dialect.transactions().dependsOnSession(text)) {
            start();
            Session unused = session(wire);
        }
        return texts.get(text);
    }

    /** Returns the syntax of the session as it was last read. */
    Syntax syntax() {
        return texts.syntax;
    }

    /** Returns whether a query can go before the statement without changing what it does. */
    boolean mayBeQuery(String text) {
        Sql sql = texts.get(text);
        return sql.plain && sql.needsCatalog;
    }

    boolean isCurrent(Sql sql) {
        return sql.texts == texts && !(sessionIsStale && dialect.transactions().dependsOnSession(sql.text));
    }

    /**
     * Returns the statement's impact if nothing has to be read to know it.
     *
     * @param mayRefresh false to put off reading a catalog that is merely old
     */
    @Nullable
    Impact knownImpact(Sql sql, boolean mayRefresh) {
        Plan known = plan;
        if (known != null && sql.readsDiagnostics) {
            return sql.impact(known); // a query before it would change its answer
        }
        if (known == null || snapshot == null || catalogIsStale || generationSeen != database.generation.get()) {
            return null;
        }
        if (!mayRefresh || sql.usesDiagnostics) {
            return sessionIsStale ? null : sql.impact(known);
        }
        if (snapshot.claimRefresh()) {
            catalogIsStale = true;
            return null;
        }
        Snapshot shared = database.shared;
        boolean superseded = shared != null && shared != snapshot && shared.generation == generationSeen && !defines;
        return superseded || (sessionIsStale && sql.script.pending().hasWrites()) ? null : sql.knownImpact(known);
    }

    /** Returns a plan that knows every name in the statement, or has at least looked for it. */
    Plan plan(Wire wire, Sql sql, boolean autoCommit) throws SQLException {
        long loadsBefore = loads;
        Plan current = plan(wire, autoCommit);
        boolean unknown = mentionsUnknown(current, sql.script.pending());
        unknown |= mentionsUnknown(current, sql.script.unguarded());
        if (loads == loadsBefore && (unknown || sql.impact(current).awaitsTable)) {
            catalogIsStale = true;
            return plan(wire, autoCommit);
        }
        return current;
    }

    private boolean mentionsUnknown(Plan current, Footprint footprint) {
        boolean unknown = false;
        for (Write write : footprint.writes()) {
            boolean absent = current.namespace.path().isEmpty()
                    ? current.catalog.namesakes(write.table().key()).isEmpty()
                    : current.catalog.find(write.table(), current.namespace) == null;
            unknown |= absent && database.isNew(List.of(write.table(), current.namespace));
        }
        for (String call : footprint.calls()) {
            unknown |= !current.catalog.knowsCall(call) && database.isNew(List.of(call));
        }
        return unknown;
    }

    /** Returns the plan for the session as it is now. {@code autoCommit} tells that no transaction is open. */
    Plan plan(Wire wire, boolean autoCommit) throws SQLException {
        boolean idle = !autoCommit && !started;
        if (autoCommit) {
            started = false;
        }
        start();
        boolean reads = sessionIsStale;
        Session now = session(wire);
        long generation = database.generation.get();
        Snapshot shared = dialect.catalogReader().sharesCatalog() && !defines ? database.shared : null;
        if (shared != null && shared.generation == generation) {
            snapshot = shared;
            generationSeen = generation;
        }
        if (snapshot == null || catalogIsStale || generationSeen != generation || snapshot.claimRefresh()) {
            // What is read in a transaction may be as old as the transaction.
            snapshot = database
            .new Snapshot(
                    dialect.catalogReader().catalog(wire, now, database.rules.tableNames),
                    now.role(),
                    generationAtStart,
                    snapshot);
            if (dialect.catalogReader().sharesCatalog() && !defines && generationAtStart == generation) {
                database.shared = snapshot;
            }
            generationSeen = generation;
            catalogIsStale = false;
            loads++;
            reads = true;
        }
        if (idle && reads) {
            dialect.catalogReader().afterIdleRead(wire);
        }
        if (autoCommit) {
            restart();
        }
        plan = snapshot.plan(now.namespace(), Objects.requireNonNull(home));
        return plan;
    }

    /** Returns the plan for a commit, which reads nothing unless this transaction has changed what it rests on. */
    Plan planForCommit(Wire wire) throws SQLException {
        return plan == null || sessionIsStale || (defines && catalogIsStale) ? plan(wire, false) : plan;
    }

    /** Returns the plan that was last returned. */
    Plan lastPlan() {
        return Objects.requireNonNull(plan);
    }

    private Session session(Wire wire) throws SQLException {
        if (session == null || sessionIsStale) {
            Session read = dialect.transactions().session(wire);
            if (session != null && !read.namespace().equals(session.namespace())) {
                plan = null;
                wire.forgetStatements();
            }
            // A schema that is new to the gate may be new to the database.
            catalogIsStale |= database.isNew(read.namespace());
            home = home == null ? read.namespace() : home;
            texts = database.texts(read.syntax());
            if (dialect.transactions().reportsOpenTransactionLevel()
                    || dialect.transactions().commitsWhenLevelIsSet()) {
                levels.clear();
            }
            levels.add(read.isolation());
            textKeys = textKeys.narrower(read.textKeys());
            session = read;
            sessionIsStale = false;
        }
        return session;
    }
}
