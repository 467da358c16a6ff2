package dev.txgate.internal.config.reader;

import dev.txgate.internal.config.Configuration.Auditing;
import dev.txgate.internal.config.Configuration.Datastore;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.SingleValue;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects {@code audit}, whose keys may stand in different files. */
public final class AuditReader {
    public static final List<String> AUDIT_KEYS = List.of("table", "datastore", "record");

    private final SingleValue<String> table = new SingleValue<>();
    private final SingleValue<String> record = new SingleValue<>();
    private final SingleValue<String> datastore = new SingleValue<>();

    private @Nullable YamlValue reference;
    private boolean wanted;

    void read(YamlMapping top, ConfigErrors problems) {
        wanted |= top.get("audit").isPresent();
        top.section("audit", AUDIT_KEYS).ifPresent(audit -> {
            audit.get("table").ifPresent(value -> problems.run(() -> table.set(value.plainTable(), value)));
            audit.get("record")
                    .ifPresent(value -> problems.run(() -> record.set(value.oneOf(List.of("all", "failures")), value)));
            audit.get("datastore")
                    .ifPresent(value -> problems.run(() -> {
                        datastore.set(value.name(), value);
                        reference = value;
                    }));
        });
    }

    /** Throws a problem if the audit names a datastore that no file defines. */
    void requireDatastore(DatastoreReader datastores) {
        if (reference != null) {
            Datastore unused = datastores.database(reference);
        }
    }

    boolean isWanted() {
        return wanted;
    }

    @Nullable
    Auditing build(Map<String, Datastore> datastores) {
        return wanted
                ? new Auditing(
                        table.or("txgate_result"),
                        datastores.get(datastore.or("")),
                        record.or("all").equals("all"))
                : null;
    }
}
