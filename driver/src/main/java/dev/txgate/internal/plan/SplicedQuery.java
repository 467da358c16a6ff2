package dev.txgate.internal.plan;

import dev.txgate.api.Check;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.query.CheckQuery;
import dev.txgate.internal.query.ColumnLineage.ViewText;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A check's query with each view's definition in the view's place, so that a key can be found in the tables behind it.
 * Only narrowed runs use it.
 *
 * <p>For example, {@code SELECT * FROM balances WHERE total < 0} becomes {@code SELECT * FROM (SELECT account, SUM(amount)
 * AS total FROM "public"."entries" GROUP BY account) balances WHERE total < 0}. Where that may mean something else than
 * the view, the query stays as the author wrote it.
 */
final class SplicedQuery {
    private static final int MAX_DEPTH = 12;
    private static final int MAX_LENGTH = 100_000;

    private final CheckDependencies dependencies;
    private final Dialect dialect;

    /** The tables behind the views, by their full names in the spliced text. */
    private final Map<TableName, Table> behind = new HashMap<>();

    private CheckQuery query;
    private @Nullable String obstacle;

    SplicedQuery(CheckDependencies dependencies, Dialect dialect) {
        this.dependencies = dependencies;
        this.dialect = dialect;
        CheckQuery written = dependencies.parsed().query();
        query = written;
        boolean analysable = written.whyUnparsed() == null
                && dependencies.unknownReadReason() == null
                && dependencies.parsed().externalSources() == null;
        if (analysable
                && !(dependencies.views().isEmpty() && dependencies.functions().isEmpty())) {
            try {
                CheckQuery spliced = written.reworded(written.replacingTables(this::ownView), dependencies.functions());
                obstacle = spliced.whyUnparsed() == null ? null : "txgate cannot parse it together with its views";
                query = obstacle == null ? spliced : written;
            } catch (IllegalArgumentException e) {
                obstacle =
                        e instanceof Unspliceable ? e.getMessage() : "txgate cannot parse it together with its views";
            }
        }
    }

    /** Why a view cannot be replaced by its definition. */
    private static final class Unspliceable extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        Unspliceable(TableId view, String why) {
            super("it reads the view " + view + ", " + why);
        }
    }

    CheckQuery query() {
        return query;
    }

    /** Returns why the query still names a view; null if it names none. */
    @Nullable
    String obstacle() {
        return obstacle;
    }

    @Nullable
    Table table(TableName name) {
        Table table = behind.get(name);
        return table != null ? table : dependencies.table(name);
    }

    private @Nullable String ownView(TableName name) {
        TableId id = dependencies.resolved().get(name);
        return id != null && dependencies.views().containsKey(id) ? definition(id, 0) : null;
    }

    private String definition(TableId view, int depth) {
        String sql = dependencies.viewQueries().get(view);
        // What a backslash means in a string depends on the session.
        if (sql == null || sql.isEmpty() || sql.contains("\\")) {
            throw new Unspliceable(view, "whose definition may mean something else in this session");
        }
        CheckQuery definition = new CheckQuery(sql, Check.Returns.ROWS, true, dialect.syntax());
        if (definition.whyUnparsed() != null || depth > MAX_DEPTH) {
            throw new Unspliceable(view, "whose definition txgate cannot parse");
        }
        ViewText text = dependencies.views().get(view);
        List<String> columns = definition.columnNames();
        if (text == null || (columns != null && !columns.equals(text.columns()))) {
            throw new Unspliceable(view, "which gives its columns other names than its query does");
        }
        String spliced = definition.replacingTables(name -> inView(view, name, depth));
        if (spliced.length() > MAX_LENGTH) {
            throw new Unspliceable(view, "whose definition is too long");
        }
        return "(" + spliced + ")";
    }

    /** A table gets its schema, so that neither the search path nor a CTE of the check can take its place. */
    private String inView(TableId view, TableName name, int depth) {
        Identifier schema = name.schema();
        List<TableId> meanings = Stream.concat(
                        dependencies.tables().keySet().stream(), dependencies.views().keySet().stream())
                .filter(id -> id.key().equals(name.key()))
                .filter(id -> schema == null || (means(schema, id.schema()) && means(name.name(), id.name())))
                .toList();
        if (meanings.size() != 1) {
            throw new Unspliceable(view, "in which " + name + " is no table that this user is certain to see");
        }
        TableId id = meanings.get(0);
        Table table = dependencies.tables().get(id);
        if (table == null) {
            return definition(id, depth + 1);
        }
        if (dependencies.secured().contains(id)) {
            throw new Unspliceable(view, "whose owner may see other rows of " + id + " than this user");
        }
        if (table.traits().contains(TableTrait.CANNOT_READ_ALL)
                || table.traits().contains(TableTrait.CANNOT_READ_KEY)) {
            throw new Unspliceable(view, "and this user may not read all columns of " + id);
        }
        behind.put(new TableName(new Identifier(id.schema(), true), new Identifier(id.name(), true)), table);
        return dialect.writer().quote(id);
    }

    private static boolean means(Identifier written, String stored) {
        return written.quoted() ? written.text().equals(stored) : written.key().equals(Identifier.key(stored));
    }
}
