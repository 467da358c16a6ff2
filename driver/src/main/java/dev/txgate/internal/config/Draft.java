package dev.txgate.internal.config;

import dev.txgate.api.Check;
import dev.txgate.api.Mode;
import dev.txgate.internal.config.Configuration.Concurrency;
import dev.txgate.internal.config.Configuration.Names;
import dev.txgate.internal.config.Configuration.Trust;
import dev.txgate.internal.config.Federation.Join;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A configuration while its files are read. Lists add up and single values must agree, so no file overrides another. */
final class Draft {
    final Single<Mode> mode = new Single<>();
    final Single<Integer> maxFailedRows = new Single<>();
    final Single<Duration> timeout = new Single<>();
    final Single<Integer> maxKeys = new Single<>();
    final Single<Boolean> rewrite = new Single<>();
    final Single<Duration> catalogRefresh = new Single<>();
    final Single<Duration> reload = new Single<>();
    final Single<String> lockTable = new Single<>();
    final Single<Boolean> bestEffort = new Single<>();
    final Set<String> mask = new LinkedHashSet<>();
    final Set<String> trustedTriggers = new LinkedHashSet<>();
    final Set<String> trustedFunctions = new LinkedHashSet<>();
    final Set<String> trustedRowSecurity = new LinkedHashSet<>();
    final Single<Integer> maxJoinSources = new Single<>();
    final List<Value> unreadJoins = new ArrayList<>();
    final AuditReader audit = new AuditReader();
    private final Map<String, Check> checks = new LinkedHashMap<>();
    private final Map<String, Join> joins = new LinkedHashMap<>();

    /** Call it after the last file, since a join may name a datastore of any. */
    void readJoins(Problems problems) {
        JoinReader reader = new JoinReader(audit, maxJoinSources.or(10), problems);
        unreadJoins.forEach(value -> problems.run(() -> {
            Join join = reader.read(value);
            Join first = joins.putIfAbsent(join.name().toLowerCase(Locale.ROOT), join);
            if (first != null) {
                throw new Problem(
                        value.place(),
                        "the name " + Wording.quote(join.name()) + " is already used at " + first.origin(),
                        "rename one of the joins");
            }
        }));
    }

    void add(Check check, Place place) {
        Check first = checks.putIfAbsent(check.name().toLowerCase(Locale.ROOT), check);
        if (first != null) {
            throw new Problem(
                    place,
                    "the name " + Wording.quote(check.name()) + " is already used at " + first.origin(),
                    "rename one of the checks");
        }
    }

    boolean has(String checkName) {
        return checks.containsKey(checkName.toLowerCase(Locale.ROOT));
    }

    /** From here on only included files follow, and none of them may switch off the checks of the others. */
    void settleMode() {
        mode.settle(Configuration.DEFAULTS.mode());
    }

    Configuration build() {
        Configuration defaults = Configuration.DEFAULTS;
        return new Configuration(
                mode.or(defaults.mode()),
                maxFailedRows.or(defaults.maxFailedRows()),
                timeout.or(defaults.timeout()),
                List.copyOf(mask),
                maxKeys.or(defaults.maxKeys()),
                rewrite.or(defaults.rewrite()),
                catalogRefresh.or(defaults.catalogRefresh()),
                reload.or(defaults.reload()),
                new Concurrency(
                        lockTable.value, bestEffort.or(defaults.concurrency().bestEffort())),
                new Trust(new Names(trustedTriggers), new Names(trustedFunctions), new Names(trustedRowSecurity)),
                audit.build(),
                new Federation(audit.databases(), List.copyOf(joins.values())),
                List.copyOf(checks.values()));
    }

    /** A setting with one value for the whole configuration. */
    static final class Single<T> {
        private @Nullable T value;
        private @Nullable Place origin;

        void set(T given, Value source) {
            if (value == null) {
                value = given;
                origin = source.place();
            } else if (!value.equals(given)) {
                throw origin == null
                        ? source.problem("is changed by an included file", "set it in the main file")
                        : source.problem("has another value at " + origin, "set it in one place, or make them agree");
            }
        }

        private void settle(T fallback) {
            value = or(fallback);
        }

        T or(T fallback) {
            return Objects.requireNonNullElse(value, fallback);
        }
    }
}
