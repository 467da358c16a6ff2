package dev.txgate.internal.catalog;

import dev.txgate.internal.catalog.Catalog.Entry;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.dml.SimpleView;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.statement.StatementClassifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Picks, from a catalog that has no columns yet, the tables whose columns and indexes can matter to a check. */
final class WantedTables {
    private final Catalog catalog;
    private final SqlSyntax syntax;
    private final Map<Routine, Set<String>> words = new HashMap<>();

    /** For each table, those through which a write can reach it in one step. */
    private final Map<TableId, List<TableId>> writers = new HashMap<>();

    WantedTables(Catalog catalog, SqlSyntax syntax) {
        this.catalog = catalog;
        this.syntax = syntax;
    }

    /** Returns the entries with these names, what they read, and those through which a write can reach any of them. */
    Set<TableId> of(Set<String> names) {
        Set<TableId> read = CatalogBuilder.closure(
                names.stream()
                        .flatMap(name -> catalog.entriesNamed(name).stream())
                        .map(Entry::id)
                        .toList(),
                id -> catalog.views().containsKey(id) ? catalog.views().get(id).reads() : Set.of());
        catalog.cascades()
                .forEach((parent, keys) -> keys.stream()
                        .filter(key -> !key.childColumns().isEmpty())
                        .forEach(key -> reaches(parent, key.child())));
        catalog.relatives().forEach((id, relatives) -> relatives.forEach(relative -> reaches(id, relative)));
        catalog.views().forEach((id, view) -> {
            SimpleView simple = SimpleView.read(view.definition(), syntax);
            view.reads().stream()
                    .filter(table -> simple == null
                            ? view.reads().size() == 1
                            : table.key().equals(simple.table().key()))
                    .forEach(table -> reaches(id, table));
        });
        catalog.triggers()
                .forEach((id, triggers) -> triggers.stream()
                        .flatMap(trigger -> mentioned(trigger).stream())
                        .flatMap(word -> catalog.entriesNamed(word).stream())
                        .filter(entry -> entry.id().schema().equals(id.schema()) || read.contains(entry.id()))
                        .forEach(entry -> reaches(id, entry.id())));
        return CatalogBuilder.closure(read, id -> writers.getOrDefault(id, List.of()));
    }

    private void reaches(TableId writer, TableId table) {
        writers.computeIfAbsent(table, id -> new ArrayList<>()).add(writer);
    }

    /** Returns the words in a trigger's body, and in those of the routines that it names. */
    private Set<String> mentioned(Trigger trigger) {
        return CatalogBuilder.closure(
                trigger.body() == null ? Set.of(trigger.function()) : wordsOf(trigger.body()),
                word -> catalog.bodies().getOrDefault(word, Set.of()).stream()
                        .map(this::wordsOf)
                        .flatMap(Set::stream)
                        .toList());
    }

    private Set<String> wordsOf(Routine routine) {
        return words.computeIfAbsent(
                routine,
                key -> StatementClassifier.body(Objects.toString(key.text(), ""), syntax)
                        .words());
    }
}
