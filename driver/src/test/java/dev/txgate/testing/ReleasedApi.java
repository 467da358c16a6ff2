package dev.txgate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Compares a module's public API with the signatures in its {@code released-api.txt}. Each comparison also writes the
 * current signatures to {@code target/current-api.txt}; a release copies that file over the released one.
 */
public final class ReleasedApi {
    private ReleasedApi() {}

    /** Fails if the module that holds this class would break code that was written for the last release. */
    public static void assertKeptByModuleOf(Class<?> member)
            throws IOException, URISyntaxException, ClassNotFoundException {
        List<String> current = signaturesOfModule(member);
        Files.write(Files.createDirectories(Path.of("target")).resolve("current-api.txt"), current);
        List<String> released = Files.readAllLines(Path.of("released-api.txt"));
        assertThat(released).as("released-api.txt").isNotEmpty();
        assertThat(breaks(released, current))
                .as("breaks of released-api.txt; compare it with target/current-api.txt")
                .isEmpty();
    }

    /** Lists the released signatures that are gone, and the abstract methods that users' classes would lack. */
    public static List<String> breaks(List<String> released, List<String> current) {
        return Stream.concat(
                        released.stream()
                                .filter(line -> !current.contains(line))
                                .map(line -> "removed or changed: " + line),
                        current.stream()
                                .filter(line -> line.matches("\\S+: \\w+ abstract .*\\(.*") && !released.contains(line))
                                .filter(line -> isImplementable(line.substring(0, line.indexOf(' ') + 1), released))
                                .map(line -> "new abstract method: " + line))
                .toList();
    }

    /** A type is open to users if it is not sealed, and is an interface or has a constructor that they can call. */
    private static boolean isImplementable(String prefix, List<String> released) {
        List<String> lines = released.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
        return lines.stream().noneMatch(line -> line.contains(" sealed "))
                && lines.stream().anyMatch(line -> line.matches("\\w+ @?interface.*|.* new\\(.*"));
    }

    private static List<String> signaturesOfModule(Class<?> member)
            throws IOException, URISyntaxException, ClassNotFoundException {
        Path root = Path.of(
                member.getProtectionDomain().getCodeSource().getLocation().toURI());
        List<String> names;
        try (Stream<Path> files = Files.walk(root)) {
            names = files.map(file -> root.relativize(file).toString().replace(File.separatorChar, '.'))
                    .filter(name -> name.endsWith(".class") && !name.contains("-") && !name.contains(".internal."))
                    .map(name -> name.substring(0, name.lastIndexOf('.')))
                    .sorted()
                    .toList();
        }
        List<String> lines = new ArrayList<>();
        for (String name : names) {
            lines.addAll(ApiSignatures.of(Class.forName(name, false, member.getClassLoader())));
        }
        return lines;
    }
}
