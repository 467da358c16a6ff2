package dev.txgate.internal.plan;

import dev.txgate.api.Check;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.config.Configuration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What one check demands of row-level security. A check with a role must see all rows, whatever is trusted. */
public record RowSecurity(Configuration configuration, CheckDependencies dependencies) {
    /** Returns the tables of which the application's own role must be shown to see all rows. */
    public List<TableId> untrusted() {
        if (dependencies.secured().isEmpty() || check().role() != null) {
            return List.of();
        }
        Configuration.NameSet trusted = trusted();
        return dependencies.secured().stream()
                .filter(table -> !trusted.contains(table.name()))
                .toList();
    }

    /** The database cannot be told to let some policies apply and not others, so one trusted table ends the demand. */
    public boolean needsAllRows() {
        if (!dependencies.mayMeetRowSecurity() || check().role() != null) {
            return false;
        }
        return dependencies.unknownReadReason() != null
                ? trusted().names().isEmpty()
                : untrusted().size() == dependencies.secured().size();
    }

    private Configuration.NameSet trusted() {
        Set<String> names = new HashSet<>(configuration.trust().rowSecurity().names());
        names.addAll(check().trustedRowSecurity());
        return new Configuration.NameSet(names);
    }

    private Check check() {
        return dependencies.parsed().check();
    }
}
