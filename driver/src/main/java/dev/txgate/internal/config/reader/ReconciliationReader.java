package dev.txgate.internal.config.reader;

import dev.txgate.api.Reconciliation;
import dev.txgate.api.Reconciliation.Side;
import dev.txgate.api.Reconciliation.Tolerance;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlValue;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads the keys of {@code type: reconcile}. */
record ReconciliationReader(ConfigErrors problems) {
    static final List<String> KEYS = List.of("source", "target", "tolerance");

    Reconciliation read(YamlMapping section, YamlValue check) {
        Map<String, Tolerance> tolerances = new HashMap<>();
        section.get("tolerance")
                .ifPresent(given -> (given.isScalar() ? Map.of("*", given) : given.entries())
                        .forEach((column, value) -> tolerances.put(column.toLowerCase(Locale.ROOT), tolerance(value))));
        return new Reconciliation(
                side(section.required("source", check)), side(section.required("target", check)), tolerances);
    }

    private Side side(YamlValue value) {
        YamlMapping side = new YamlMapping(value, List.of("query", "datastore"), problems);
        return new Side(
                side.get("datastore").map(YamlValue::name).orElse(null),
                side.required("query", value).text());
    }

    private static Tolerance tolerance(YamlValue value) {
        String text = value.text();
        if (!text.matches("\\d{1,30}(\\.\\d{1,30})? ?%?")) {
            throw value.invalid("give a difference, such as 0.01, or a share of the source's value, such as 0.5%");
        }
        return new Tolerance(new BigDecimal(text.replace("%", "").strip()), text.endsWith("%"));
    }
}
