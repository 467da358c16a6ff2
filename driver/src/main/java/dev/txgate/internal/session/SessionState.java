package dev.txgate.internal.session;

import dev.txgate.internal.capture.SearchPathAtPrepare;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.commit.SessionView;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.evaluate.EvaluationContext;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.StatementCache;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.ServerInfo;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.statement.WriteSet;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.TableWrite;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What txgate knows of one physical connection: its settings, its view of the catalog, and how far its transaction has
 * come. It sends no query while nothing has changed, and it outlives the wrappers when a pool below txgate hands the
 * connection out again.
 */
public final class SessionState implements SessionView {
    private final Dialect dialect;
    private final SessionSettingsCache settings;
    private final CatalogView catalog;
    private StatementCache statements;

    /** Gives more connections like this one, if that is known. */
    private @Nullable ConnectionSource origin;

    private volatile boolean exposed;

    /** Shared by the plain statements that were made since JDBC last changed the search path. */
    private SearchPathAtPrepare birthplace = new SearchPathAtPrepare(null);

    private TransactionProgress progress = TransactionProgress.NOT_STARTED;
    private long startedAt;
    private long generationAtStart;
    private int deallocations;

    private enum TransactionProgress {
        NOT_STARTED,
        /** Nothing has gone through the wrappers, but the application holds the real connection. */
        MAY_HAVE_STARTED,
        STARTED
    }

    public SessionState(GuardedDatabase database) {
        dialect = database.context().dialect();
        settings = new SessionSettingsCache(dialect.transactions());
        catalog = new CatalogView(database);
        statements = database.statements(dialect.syntax());
    }

    public Dialect dialect() {
        return dialect;
    }

    /** Returns the database under the configuration that the transaction started with. */
    public GuardedDatabase database() {
        return catalog.database();
    }

    public PlanContext context() {
        return database().context();
    }

    public boolean hasChecks() {
        return !context().rules().isEmpty();
    }

    public EvaluationContext evaluationContext(SqlRunner wire) {
        return new EvaluationContext(wire, context(), database().audit(), origin, database().externalEvaluators);
    }

    /** Reads what can be read without opening a transaction, so that the first one pays nothing and errors come early. */
    public void connect(SqlRunner wire, boolean firstConnection) throws SQLException {
        if (firstConnection) {
            catalog.markStale();
        }
        if (context().rules().hasMetrics()) {
            dialect.functions().install(wire);
        }
        database().prepareLockTable(wire);
        if (wire.connection().getAutoCommit()) {
            CheckPlan unused = plan(wire, true);
        }
    }

    public void borrowedFrom(@Nullable ConnectionSource source) {
        origin = source;
    }

    /** Called when the connection goes back to a pool below, which resets what was changed through JDBC. */
    public void returned() {
        settings.returnedToPool();
    }

    /** Moves to another configuration, between transactions. What is known of the session stays. */
    public void adopt(GuardedDatabase other, SqlRunner wire) throws SQLException {
        if (other != database()) {
            if (other.context().rules().hasMetrics() && !context().rules().hasMetrics()) {
                dialect.functions().install(wire);
            }
            catalog.switchTo(other);
            statements = other.statements(statements.syntax());
        }
    }

    // Transactions

    @Override
    public boolean exposed() {
        return exposed;
    }

    public void expose() {
        exposed = true;
        start();
    }

    /** Returns whether the transaction has sent nothing through the wrappers yet. */
    public boolean isUntouched() {
        return progress != TransactionProgress.STARTED;
    }

    /** Called before anything that may take the transaction's snapshot. */
    public void start() {
        if (progress == TransactionProgress.NOT_STARTED) {
            startedAt = IsolationContext.now();
            generationAtStart = database().generation();
        }
        progress = TransactionProgress.STARTED;
    }

    /** Called where a transaction begins after statements that each committed. */
    public void restart() {
        progress = TransactionProgress.NOT_STARTED;
        if (exposed) {
            start();
            progress = TransactionProgress.MAY_HAVE_STARTED;
        }
    }

    /** Called when the transaction has ended for certain. */
    public void ended() {
        undone();
        settings.transactionEnded();
        catalog.transactionEnded();
        restart();
    }

    /** Called when some of the transaction may have been rolled back, settings and DDL included. */
    public void undone() {
        settings.mayHaveRolledBack();
        catalog.mayHaveRolledBack();
    }

    /** Notes what a statement that was sent may have changed. */
    void ran(Classification script, boolean ranUnknownCode) {
        settings.ran(script, ranUnknownCode);
        if (script.has(Trait.DEALLOCATES)) {
            deallocations++;
        }
        if (script.has(Trait.DEFINES)) {
            catalog.ranDdl();
        }
    }

    /** Returns how often the application has dropped the session's prepared statements. */
    public int deallocations() {
        return deallocations;
    }

    @Override
    public void suspectCatalog() {
        catalog.markStale();
    }

    public void levelChanged(IsolationLevel level, boolean inTransaction) {
        settings.levelSetThroughJdbc(level, inTransaction && progress != TransactionProgress.NOT_STARTED);
    }

    @Override
    public IsolationContext race(SqlRunner wire) throws SQLException {
        ServerInfo server = session(wire).server();
        Configuration.Concurrency concurrency = context().configuration().concurrency();
        CatalogSnapshot snapshot = catalog.snapshot();
        return new IsolationContext(
                settings.levels(),
                startedAt,
                concurrency.lockTable(),
                concurrency.bestEffort(),
                snapshot == null ? null : snapshot.catalog.cluster(),
                server,
                false);
    }

    @Override
    public TextKeys textKeys() {
        return settings.textKeys();
    }

    /** Returns a set that tells which privileges the session lacks on a table of the last plan. */
    Set<Table.TableTrait> quirks(SqlRunner wire, Table table) throws SQLException {
        return Objects.requireNonNull(catalog.snapshot())
                .quirks(wire, table, session(wire).role());
    }

    // Search paths

    /** Called before JDBC changes where names resolve. */
    public void leaveNamespace(SqlRunner wire) throws SQLException {
        if (settings.home() == null && hasChecks()) {
            start();
            SessionSettings unused = session(wire);
        }
        birthplace.keepTo(binding(wire));
        birthplace = new SearchPathAtPrepare(null);
        settings.namespaceSetThroughJdbc();
    }

    public SearchPathAtPrepare birthplace() {
        return birthplace;
    }

    /** Returns the search path that a statement which is made now may keep to; null if it follows the session. */
    public @Nullable SearchPath binding(SqlRunner wire) throws SQLException {
        if (!hasChecks() || !dialect.transactions().bindsStatementsToSchema()) {
            return null;
        }
        if (settings.isStale()) {
            start();
        }
        return session(wire).namespace();
    }

    /** Returns whether the session, as it was last read, is no longer where the statement was made. */
    public boolean hasLeft(SearchPathAtPrepare place) {
        SearchPath then = place.namespace();
        SessionSettings now = settings.last();
        return then != null && now != null && !then.equals(now.namespace());
    }

    /** Returns the plan for a place that the session {@link #hasLeft has left}, on the catalog of the last plan. */
    CheckPlan planAt(SearchPathAtPrepare place) {
        return Objects.requireNonNull(catalog.snapshot())
                .plan(Objects.requireNonNull(place.namespace()), Objects.requireNonNull(settings.home()));
    }

    // Statements

    public AnalyzedStatement sql(String text, SqlRunner wire) throws SQLException {
        if (settings.isStale() && hasChecks() && dialect.transactions().dependsOnSession(text)) {
            start();
            SessionSettings unused = session(wire);
        }
        return statements.get(text);
    }

    /** Returns the syntax of the session as it was last read. */
    public SqlSyntax syntax() {
        return statements.syntax();
    }

    /** Returns whether a query can go before the statement without changing what it does. */
    public boolean mayBeQuery(String text) {
        AnalyzedStatement sql = statements.get(text);
        return sql.isPlain() && sql.needsCatalog();
    }

    public boolean isCurrent(AnalyzedStatement sql) {
        return sql.texts() == statements
                && !(settings.isStale() && dialect.transactions().dependsOnSession(sql.text()));
    }

    /** Returns whether a statement might write, without reading the catalog to be sure. */
    boolean mayWrite(Classification script) {
        WriteSet footprint = script.pending();
        CheckPlan plan = catalog.lastPlan();
        return footprint.hasWrites()
                || !footprint.calls().stream().allMatch(Keywords::isBuiltIn)
                || (plan != null && footprint.words().stream().anyMatch(plan.riskyWords()::containsKey));
    }

    /**
     * Returns the statement's impact if nothing has to be read to know it.
     *
     * @param mayRefresh false to put off reading a catalog that is merely old
     */
    public @Nullable StatementImpact knownImpact(AnalyzedStatement sql, boolean mayRefresh) {
        CheckPlan known = catalog.lastPlan();
        if (known != null && sql.readsDiagnostics()) {
            return sql.impact(known); // a query before it would change its answer
        }
        if (known == null || !catalog.isValid()) {
            return null;
        }
        if (!mayRefresh || sql.usesDiagnostics()) {
            return settings.isStale() ? null : sql.impact(known);
        }
        return catalog.isDueForRefresh()
                        || (settings.isStale() && sql.script().pending().hasWrites())
                ? null
                : sql.knownImpact(known);
    }

    // Plans

    /** Returns a plan that knows every name in the statement, or has at least looked for it. */
    CheckPlan plan(SqlRunner wire, AnalyzedStatement sql, boolean autoCommit) throws SQLException {
        long loadsBefore = catalog.loads();
        CheckPlan current = plan(wire, autoCommit);
        boolean unknown = mentionsUnknown(current, sql.script().pending());
        unknown |= mentionsUnknown(current, sql.script().unguarded());
        if (catalog.loads() == loadsBefore && (unknown || sql.impact(current).awaitsTable())) {
            catalog.markStale();
            return plan(wire, autoCommit);
        }
        return current;
    }

    private boolean mentionsUnknown(CheckPlan current, WriteSet footprint) {
        boolean unknown = false;
        for (TableWrite write : footprint.writes()) {
            boolean absent = current.namespace().schemas().isEmpty()
                    ? current.catalog().namesakes(write.table().key()).isEmpty()
                    : current.catalog().find(write.table(), current.namespace()) == null;
            unknown |= absent && context().isNew(List.of(write.table(), current.namespace()));
        }
        for (String call : footprint.calls()) {
            unknown |= !current.catalog().knowsCall(call) && context().isNew(List.of(call));
        }
        return unknown;
    }

    /** Returns the plan for the session as it is now. {@code autoCommit} tells that no transaction is open. */
    public CheckPlan plan(SqlRunner wire, boolean autoCommit) throws SQLException {
        boolean idle = !autoCommit && progress == TransactionProgress.NOT_STARTED;
        if (autoCommit) {
            progress = TransactionProgress.NOT_STARTED;
        }
        start();
        boolean readsSettings = settings.isStale();
        long loadsBefore = catalog.loads();
        SessionSettings now = session(wire);
        CheckPlan plan = catalog.plan(wire, now, Objects.requireNonNull(settings.home()), generationAtStart);
        if (idle && (readsSettings || catalog.loads() != loadsBefore)) {
            dialect.catalogReader().afterIdleRead(wire);
        }
        if (autoCommit) {
            restart();
        }
        return plan;
    }

    /** Returns the plan for a commit, which reads nothing unless this transaction has changed what it rests on. */
    public CheckPlan planForCommit(SqlRunner wire) throws SQLException {
        CheckPlan plan = catalog.lastPlan();
        return plan == null || settings.isStale() || catalog.missesOwnDdl() ? plan(wire, false) : plan;
    }

    CheckPlan lastPlan() {
        return Objects.requireNonNull(catalog.lastPlan());
    }

    private SessionSettings session(SqlRunner wire) throws SQLException {
        SessionSettings last = settings.last();
        if (last != null && !settings.isStale()) {
            return last;
        }
        SessionSettings read = settings.read(wire);
        if (last != null && !read.namespace().equals(last.namespace())) {
            catalog.forgetPlan();
            wire.forgetStatements();
        }
        // A schema that is new to txgate may be new to the database.
        if (context().isNew(read.namespace())) {
            catalog.markStale();
        }
        statements = database().statements(read.syntax());
        return read;
    }
}
