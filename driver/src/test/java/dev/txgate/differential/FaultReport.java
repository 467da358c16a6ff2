package dev.txgate.differential;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.fail;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Collects faults, so that one run shows them all, and one that recurs with many options or in much work shows once. */
final class FaultReport {
    private static final int PLACES_SHOWN = 3;

    /** Generated ids and connection ids, which do not make a fault a new one. */
    private static final Pattern IDS = Pattern.compile(" \\[\\d{4,}]|conn=\\d+");

    private final List<DriverOptions> everyOption;
    private final Map<String, Occurrences> faults = new LinkedHashMap<>();

    private record Occurrences(String example, Set<DriverOptions> options, Set<String> places) {}

    FaultReport(List<DriverOptions> everyOption) {
        this.everyOption = everyOption;
    }

    void add(DriverOptions options, CommitMode mode, String place, String fault) {
        Occurrences occurrences = faults.computeIfAbsent(
                IDS.matcher(fault).replaceAll(""),
                unused -> new Occurrences(fault, new LinkedHashSet<>(), new LinkedHashSet<>()));
        occurrences.options().add(options);
        occurrences.places().add(mode + ", " + place);
    }

    void assertEmpty() {
        if (faults.isEmpty()) {
            return;
        }
        StringBuilder text = new StringBuilder();
        for (Occurrences occurrences : faults.values()) {
            Set<String> places = occurrences.places();
            text.append("\nWith ").append(describe(occurrences.options())).append('\n');
            text.append(
                    places.stream().limit(PLACES_SHOWN).collect(joining("\n")).indent(2));
            if (places.size() > PLACES_SHOWN) {
                text.append("  and ").append(places.size() - PLACES_SHOWN).append(" more\n");
            }
            text.append(occurrences.example().indent(4));
        }
        fail(text.toString());
    }

    private String describe(Set<DriverOptions> some) {
        List<DriverOptions> others =
                everyOption.stream().filter(options -> !some.contains(options)).toList();
        if (others.size() >= some.size()) {
            return some.toString();
        }
        return others.isEmpty() ? "every option" : "every option but " + others;
    }
}
