package dev.txgate.internal.catalog;

import dev.txgate.internal.catalog.Catalog.Action;
import dev.txgate.internal.catalog.Catalog.Entry;
import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Catalog.ForeignKey;
import dev.txgate.internal.catalog.Catalog.Timing;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.Catalog.View;
import dev.txgate.internal.catalog.Table.Index;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.statement.StatementClassifier;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Collects the rows of a dialect's catalog queries into a {@link Catalog}. */
public final class CatalogBuilder {
    public static final Set<WriteKind> ALL_EVENTS = Set.of(WriteKind.INSERT, WriteKind.UPDATE, WriteKind.DELETE);

    private final Set<String> routines = new HashSet<>();
    private final Map<String, Set<Routine>> bodies = new HashMap<>();
    private final Map<TableId, Set<String>> partitionKeys = new HashMap<>();
    private final Set<String> typesWithCode = new HashSet<>();
    private final Set<String> rowFunctions = new HashSet<>();
    private final Set<String> operators = new TreeSet<>();
    private final Set<String> builtIns = new HashSet<>();
    private int maxNameBytes = Integer.MAX_VALUE;
    private boolean listsEveryTable = true;
    private boolean hasDeferred;

    private @Nullable String cluster;

    private boolean hasRowSecurity;
    private Set<String> serverFunctions;
    private Schemas schemas = new Schemas(Map.of(), null);
    private final Set<String> dependencies = new HashSet<>();
    private final Set<String> texts = new HashSet<>();

    private final CatalogRequest request;
    private final SqlSyntax syntax;
    private final Map<String, List<Entry>> entries = new HashMap<>();
    private final Map<TableId, View> views = new HashMap<>();
    private final Map<TableId, List<Trigger>> triggers = new HashMap<>();
    private final Map<Constraint, ForeignKey> keys = new LinkedHashMap<>();
    private final Map<TableId, Set<TableId>> parents = new HashMap<>();
    private final Map<TableId, List<Column>> columns = new HashMap<>();
    private final Map<TableId, Map<String, Index>> indexes = new HashMap<>();
    private final Map<TableId, Set<TableTrait>> traits = new HashMap<>();

    private record Constraint(TableId parent, TableId child, String name) {}

    public CatalogBuilder(SqlSyntax syntax, CatalogRequest request) {
        this.syntax = syntax;
        this.request = request;
        serverFunctions =
                request.earlier() == null ? Set.of() : request.earlier().serverFunctions();
    }

    public CatalogRequest request() {
        return request;
    }

    /** Notes all the database's schemas. Without that, the catalog is taken to cover them all. */
    public void schemas(Collection<String> names) {
        Map<String, List<String>> all = names.stream().sorted().collect(Collectors.groupingBy(Identifier::key));
        Catalog earlier = request.earlier();
        schemas = new Schemas(
                earlier != null && earlier.schemas().all().equals(all)
                        ? earlier.schemas().all()
                        : all,
                request.schemas());
    }

    /** Notes a schema that something which has been read depends on. */
    public void dependsOn(String schema) {
        dependencies.add(schema);
    }

    /** Notes a text in which a word may be such a schema. */
    public void dependsOnWordsOf(@Nullable String text) {
        if (text != null) {
            texts.add(text);
        }
    }

    /** Returns the schemas that must be read too. */
    public Set<String> missingSchemas() {
        Set<String> missing = new HashSet<>(schemas.unreadAmong(request.words()));
        dependencies.stream().filter(schema -> !schemas.covers(schema)).forEach(missing::add);
        for (String text : schemas.coversAll() ? Set.<String>of() : texts) {
            missing.addAll(
                    schemas.unreadAmong(StatementClassifier.body(text, syntax).words()));
        }
        return missing;
    }

    public boolean knowsServerFunctions() {
        return !serverFunctions.isEmpty();
    }

    public void serverFunctions(Set<String> names) {
        serverFunctions = names;
    }

    public void hasRowSecurity(boolean any) {
        hasRowSecurity = any;
    }

    /** Notes the kind of cluster with several writers that the server belongs to, if any. */
    public void cluster(@Nullable String kind) {
        cluster = kind;
    }

    public Set<String> builtIns() {
        return builtIns;
    }

    public Set<String> operators() {
        return operators;
    }

    public Set<String> routines() {
        return routines;
    }

    public Set<String> rowFunctions() {
        return rowFunctions;
    }

    public void hasDeferred(boolean any) {
        hasDeferred = any;
    }

    public void listsEveryTable(boolean every) {
        listsEveryTable = every;
    }

    public void maxNameBytes(int bytes) {
        maxNameBytes = bytes;
    }

    public void entry(TableId id, Set<EntryFlag> flags) {
        entries.computeIfAbsent(id.key(), key -> new ArrayList<>()).add(new Entry(id, Set.copyOf(flags)));
    }

    public List<TableId> ids() {
        return entries.values().stream().flatMap(List::stream).map(Entry::id).toList();
    }

    public boolean isView(TableId id) {
        return views.containsKey(id);
    }

    /** Notes a view by its text, which is null or empty if hidden. Call it once all entries are known. */
    public void view(TableId id, @Nullable String definition) {
        if (definition == null || definition.isEmpty()) {
            views.put(id, new View(Set.of(), Set.of(), true, "", null));
            return;
        }
        dependsOnWordsOf(definition);
        WriteSet text = StatementClassifier.body(definition, syntax);
        Set<TableId> reads = new HashSet<>();
        for (String word : text.words()) {
            List<Entry> namesakes = entries.getOrDefault(word, List.of());
            boolean local = namesakes.stream()
                    .anyMatch(entry -> entry.id().schema().equals(id.schema())
                            && !entry.id().equals(id));
            for (Entry entry : namesakes) {
                String schema = entry.id().schema();
                if (!local || schema.equals(id.schema()) || text.words().contains(Identifier.key(schema))) {
                    reads.add(entry.id());
                }
            }
        }
        reads.remove(id);
        views.put(
                id,
                new View(
                        reads,
                        text.calls(),
                        text.hasWrites() || text.words().contains(WriteSet.ANY_NAME),
                        definition,
                        null));
    }

    /** Adds to what is known of a view. */
    public void view(TableId id, Set<TableId> reads, Set<String> calls, String definition) {
        views.merge(
                id,
                new View(reads, calls, false, definition, null),
                (known, more) -> new View(
                        union(known.reads(), reads),
                        union(known.calls(), calls),
                        false,
                        known.definition() + definition,
                        known.query()));
    }

    /** Notes a query that means what the view does. Call it once the rest of the view is known. */
    public void viewQuery(TableId id, String sql, @Nullable List<String> searchPath) {
        views.computeIfPresent(
                id,
                (key, view) -> new View(
                        view.reads(),
                        view.calls(),
                        view.hidden(),
                        view.definition(),
                        new Catalog.ViewQuery(sql, searchPath)));
    }

    /** Returns the views that checks read, also through other views. */
    public Map<TableId, View> viewsOfChecks() {
        List<TableId> named = request.tables().stream()
                .flatMap(name -> entries.getOrDefault(name, List.of()).stream())
                .map(Entry::id)
                .toList();
        Map<TableId, View> read = new HashMap<>(views);
        read.keySet()
                .retainAll(closure(
                        named, id -> views.containsKey(id) ? views.get(id).reads() : Set.of()));
        return read;
    }

    public void trigger(TableId table, Trigger trigger) {
        dependsOnWordsOf(trigger.body() == null ? null : trigger.body().text());
        triggers.computeIfAbsent(table, id -> new ArrayList<>()).add(trigger);
    }

    /** Notes a trigger of which no more is known; its name is null if it is not even known to exist. */
    public void unreadableTrigger(TableId table, @Nullable String name, Set<WriteKind> events, String function) {
        trigger(table, new Trigger(name, events, Timing.BEFORE_ROW, function, Routine.unreadable(syntax)));
    }

    public void routine(String name, Routine source) {
        dependsOnWordsOf(source.text());
        routines.add(Identifier.key(name));
        bodies.computeIfAbsent(Identifier.key(name), key -> new LinkedHashSet<>())
                .add(source);
    }

    public SqlSyntax syntax() {
        return syntax;
    }

    /** Notes one more column of a foreign key. A rule that is hidden, and so null, counts as the worst. */
    public void foreignKey(
            String name,
            TableId child,
            String childColumn,
            TableId parent,
            String parentColumn,
            @Nullable String onDelete,
            @Nullable String onUpdate) {
        ForeignKey part = new ForeignKey(
                child,
                List.of(Identifier.key(childColumn)),
                List.of(Identifier.key(parentColumn)),
                action(onDelete),
                action(onUpdate));
        if (part.onDelete() != Action.NONE || part.onUpdate() != Action.NONE) {
            dependsOn(parent.schema());
            keys.merge(
                    new Constraint(parent, child, name),
                    part,
                    (known, more) -> new ForeignKey(
                            child,
                            concat(known.childColumns(), more.childColumns()),
                            concat(known.parentColumns(), more.parentColumns()),
                            more.onDelete(),
                            more.onUpdate()));
        }
        if (onDelete == null) {
            keys.putIfAbsent(
                    new Constraint(parent, child, ""),
                    new ForeignKey(child, List.of(), List.of(), Action.SET, Action.SET));
        }
    }

    private static Action action(@Nullable String rule) {
        return switch (rule == null ? "CASCADE" : rule.toUpperCase(Locale.ROOT)) {
            case "NO ACTION", "RESTRICT" -> Action.NONE;
            case "CASCADE" -> Action.CASCADE;
            default -> Action.SET;
        };
    }

    public Set<String> typesWithCode() {
        return typesWithCode;
    }

    public void partitionedBy(TableId table, String column) {
        partitionKeys.computeIfAbsent(table, id -> new HashSet<>()).add(Identifier.key(column));
    }

    public void inherits(TableId child, TableId parent) {
        parents.computeIfAbsent(child, id -> new HashSet<>()).add(parent);
    }

    public void column(TableId table, Column column) {
        columns.computeIfAbsent(table, id -> new ArrayList<>()).add(column);
    }

    /** Notes one more column of an index; null stands for an expression. */
    public void index(
            TableId table, String name, @Nullable String column, boolean unique, boolean primary, boolean loose) {
        Index part = new Index(List.of(column == null ? "" : Identifier.key(column)), unique, primary, loose, Set.of());
        indexes.computeIfAbsent(table, id -> new TreeMap<>())
                .merge(
                        name,
                        part,
                        (known, more) -> new Index(
                                concat(known.columns(), more.columns()),
                                unique,
                                primary,
                                loose || known.loose(),
                                known.words()));
    }

    /** Notes the text of an expression in an index that is known already; null stands for none. */
    public void indexExpression(TableId table, String name, @Nullable String text) {
        if (text != null && !text.isEmpty()) {
            Set<String> words = Set.copyOf(List.of(Identifier.key(text).split("[^\\p{L}\\d_$]+", -1)));
            indexes.computeIfAbsent(table, id -> new TreeMap<>())
                    .computeIfPresent(
                            name,
                            (key, index) -> new Index(
                                    index.columns(),
                                    index.unique(),
                                    index.primary(),
                                    index.loose(),
                                    union(index.words(), words)));
        }
    }

    public void trait(TableId table, TableTrait trait) {
        traits.computeIfAbsent(table, id -> new HashSet<>()).add(trait);
    }

    /** Returns the tables and views that are to be described in full. */
    public Set<TableId> wanted() {
        return new WantedTables(build(), syntax).of(request.tables());
    }

    public Catalog build() {
        Map<TableId, Table> tables = new HashMap<>();
        columns.forEach((id, list) -> {
            Map<String, Column> byName = new LinkedHashMap<>();
            list.forEach(column -> byName.put(Identifier.key(column.name()), column));
            // Two columns whose names differ only in case could be mistaken for each other.
            if (byName.size() == list.size()) {
                List<Index> all = List.copyOf(indexes.getOrDefault(id, Map.of()).values());
                tables.put(
                        id,
                        new Table(id, List.copyOf(byName.keySet()), byName, all, traits.getOrDefault(id, Set.of())));
            }
        });
        Set<TableId> known = new HashSet<>(ids());
        Map<TableId, List<ForeignKey>> cascades = new HashMap<>();
        keys.forEach((constraint, key) -> {
            // A parent that the user cannot see may be reached by a cascade from any table.
            for (TableId parent : known.contains(constraint.parent()) ? List.of(constraint.parent()) : known) {
                List<ForeignKey> list = cascades.computeIfAbsent(parent, id -> new ArrayList<>());
                if (parent.equals(constraint.parent())) {
                    list.add(key);
                } else {
                    list.add(new ForeignKey(key.child(), List.of(), List.of(), Action.CASCADE, Action.SET));
                    list.add(new ForeignKey(key.child(), List.of(), List.of(), Action.SET, Action.SET));
                }
            }
        });
        Map<TableId, Set<TableId>> relatives = new HashMap<>();
        Map<TableId, Set<TableId>> ancestors = new HashMap<>();
        for (TableId child : parents.keySet()) {
            Set<TableId> above = closure(parents.get(child), id -> parents.getOrDefault(id, Set.of()));
            ancestors.put(child, above);
            for (TableId ancestor : above) {
                relatives.computeIfAbsent(child, id -> new HashSet<>()).add(ancestor);
                relatives.computeIfAbsent(ancestor, id -> new HashSet<>()).add(child);
            }
        }
        return new Catalog(
                entries,
                tables,
                views,
                cascades,
                triggers,
                relatives,
                ancestors,
                partitionKeys,
                bodies,
                typesWithCode,
                routines,
                rowFunctions,
                operators,
                builtIns,
                serverFunctions,
                schemas,
                hasRowSecurity,
                maxNameBytes,
                listsEveryTable,
                hasDeferred,
                cluster);
    }

    static <T> Set<T> closure(Collection<T> start, Function<T, Collection<T>> next) {
        Set<T> all = new HashSet<>();
        Deque<T> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            T id = open.remove();
            if (all.add(id)) {
                open.addAll(next.apply(id));
            }
        }
        return all;
    }

    private static <T> Set<T> union(Set<T> one, Set<T> other) {
        Set<T> both = new HashSet<>(one);
        both.addAll(other);
        return both;
    }

    private static List<String> concat(List<String> first, List<String> second) {
        List<String> both = new ArrayList<>(first);
        both.addAll(second);
        return List.copyOf(both);
    }
}
