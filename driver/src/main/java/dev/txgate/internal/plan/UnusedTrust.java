package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.sql.lexer.Identifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the entries of {@code trust} that name nothing, and so are likely to be misspelt. */
public final class UnusedTrust {
    private UnusedTrust() {}

    /** Returns a warning for each. Where something may exist unseen, it returns none. */
    public static List<String> in(Configuration configuration, Catalog catalog) {
        Configuration.Trust trust = configuration.trust();
        List<Catalog.Trigger> triggers =
                catalog.triggers().values().stream().flatMap(List::stream).toList();
        List<String> warnings = new ArrayList<>();
        add(
                "triggers",
                "trigger",
                trust.triggers(),
                warnings,
                name -> triggers.stream()
                        .map(Catalog.Trigger::name)
                        .anyMatch(own -> own == null || Identifier.key(own).equals(name)));
        add(
                "functions",
                "routine",
                trust.functions(),
                warnings,
                name -> catalog.isRoutine(name)
                        || catalog.knowsCall(name)
                        || triggers.stream()
                                .anyMatch(trigger -> trigger.function().equals(name)));
        Set<String> tables = new HashSet<>(trust.rowSecurity().names());
        configuration.checks().forEach(check -> tables.addAll(check.trustedRowSecurity()));
        add("rowSecurity", "table", new Configuration.NameSet(tables), warnings, name -> !catalog.lacks(name));
        return warnings;
    }

    private static void add(
            String key, String kind, Configuration.NameSet names, List<String> warnings, Predicate<String> exists) {
        names.names().stream()
                .filter(name -> !name.equals("*") && !exists.test(name))
                .sorted()
                .forEach(name -> warnings.add(
                        "trust." + key + " lists " + name + ", and the schemas that this connection uses have no such "
                                + kind + ". Give the name without its schema, or remove it"));
    }
}
