package dev.txgate.internal.dbt;

import dev.txgate.internal.config.yaml.SourceLocation;
import dev.txgate.internal.config.yaml.YamlValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One use of a generic test.
 *
 * @param kind such as {@code not_null}
 * @param table the name that its model, seed, snapshot or source has in the database
 * @param settings its arguments and its configuration together, over those that it inherits
 * @param whyElsewhere why that name may not be its table's; null if nothing says so
 */
record DbtTest(
        String kind,
        String table,
        Map<String, YamlValue> settings,
        SourceLocation place,
        @Nullable String whyElsewhere) {

    /** Returns a setting's text; null if it has none. */
    @Nullable
    String text(String key) {
        YamlValue value = settings.get(key);
        return value == null || value.isNull() ? null : value.text();
    }
}
