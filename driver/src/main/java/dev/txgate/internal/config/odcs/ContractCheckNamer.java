package dev.txgate.internal.config.odcs;

import dev.txgate.api.Check;
import dev.txgate.internal.config.reader.CheckReader;
import dev.txgate.internal.config.reader.ConfigurationBuilder;
import dev.txgate.internal.config.yaml.SourceLocation;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.CRC32;

/**
 * The checks of all contracts, until they can be named. Rules that would share a name all give it up: first for one with
 * their place in it, then for one with a digest of what they say. So no name depends on the order of rules or files.
 */
final class ContractCheckNamer {
    private static final int CHOICES = 3;

    private final CheckReader reader;
    private final List<Unnamed> unnamed = new ArrayList<>();

    private static final class Unnamed {
        final List<String> names;
        final Check.Builder builder;
        final SourceLocation place;
        int choice;

        Unnamed(List<String> names, Check.Builder builder, SourceLocation place) {
            this.names = names;
            this.builder = builder;
            this.place = place;
        }

        String key() {
            return names.get(choice).toLowerCase(Locale.ROOT);
        }
    }

    ContractCheckNamer(CheckReader reader) {
        this.reader = reader;
    }

    CheckReader reader() {
        return reader;
    }

    void add(String name, String placed, String contract, Check.Builder builder, SourceLocation place) {
        Check check = builder.name(name).origin(place.toString()).build();
        // A whole contract can tolerate old violations, though some of its rules have none to tell apart.
        if (check.existing() == Check.Existing.TOLERATE && check.mustNotGrow() == null && !reader.isSound(check)) {
            check = builder.existing(Check.Existing.REFUSE).build();
        }
        reader.validate(check, place);
        CRC32 digest = new CRC32();
        digest.update((contract + check.query() + check.threshold() + check.percent() + check.severity())
                .getBytes(StandardCharsets.UTF_8));
        String distinct = placed + "." + HexFormat.of().toHexDigits((int) digest.getValue());
        unnamed.add(new Unnamed(List.of(name, placed, distinct), builder, place));
    }

    /** Call it once txgate's own checks are in the configuration, since those keep their names. */
    void addTo(ConfigurationBuilder builder) {
        for (int round = 1; round < CHOICES; round++) {
            Map<String, Integer> uses = new HashMap<>();
            unnamed.forEach(each -> uses.merge(each.key(), 1, Integer::sum));
            for (Unnamed each : unnamed) {
                if (uses.getOrDefault(each.key(), 0) > 1 || builder.has(each.key())) {
                    each.choice++;
                }
            }
        }
        Map<String, Integer> twins = new HashMap<>();
        for (Unnamed each : unnamed) {
            int number = twins.merge(each.key(), 1, Integer::sum);
            String name = each.names.get(each.choice) + (number == 1 ? "" : "." + number);
            reader.problems().run(() -> builder.add(each.builder.name(name).build(), each.place));
        }
    }
}
