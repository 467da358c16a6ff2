package dev.txgate.internal.config.yaml;

import dev.txgate.internal.config.ConnectionSettings;
import dev.txgate.internal.message.Suggestions;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the files that a location names. Finding none is always a problem, since checks would be lost. */
public record ResourceLocator(ClassPathResource classPath, FileResource workingFolder) {
    private static final String DEFAULT_NAME = "txgate.yaml";
    private static final SourceLocation SETTING = SourceLocation.whole(ConnectionSettings.CONFIG);

    public List<ConfigResource> byDefault() {
        List<ConfigResource> candidates = List.of(
                new ClassPathResource(classPath.loaders(), DEFAULT_NAME),
                new FileResource(workingFolder.path().resolve(DEFAULT_NAME)));
        return List.of(candidates.stream()
                .filter(ConfigResource::exists)
                .findFirst()
                .orElseThrow(() -> new ConfigError(
                        SETTING,
                        "not set, and there is no " + candidates.get(0).whereabouts() + " nor "
                                + candidates.get(1).whereabouts(),
                        "create one of them, or set txgate.config or TXGATE_CONFIG to a file, a folder or"
                                + " classpath:NAME")));
    }

    public List<ConfigResource> configured(String location) {
        return find(location, workingFolder, SETTING);
    }

    /** Returns the files in order of their names. A relative location starts from {@code folder}. */
    public List<ConfigResource> find(String location, ConfigResource folder, SourceLocation place) {
        String path = location.replace('\\', '/');
        try {
            if (path.startsWith(ClassPathResource.PREFIX)) {
                return expand(path.substring(ClassPathResource.PREFIX.length()), classPath, place);
            }
            return expand(path, folder, place);
        } catch (IOException failure) {
            throw new ConfigError(
                    place,
                    "cannot search " + Suggestions.quote(location) + " (" + reason(failure) + ")",
                    "name a folder that holds only checks, or each file");
        } catch (InvalidPathException invalid) {
            throw new ConfigError(
                    place,
                    Suggestions.quote(invalid.getInput()) + " is not a path here (" + invalid.getReason() + ")",
                    "use a plainer name");
        }
    }

    private static List<ConfigResource> expand(String path, ConfigResource folder, SourceLocation place)
            throws IOException {
        Optional<Glob> glob = existsAsWritten(path, folder) ? Optional.empty() : Glob.parse(path, place);
        ConfigResource start = folder.resolve(glob.map(Glob::folder).orElse(path));
        if (!start.exists()) {
            throw new ConfigError(place, "there is no " + start.whereabouts(), "correct the path, or create it");
        }
        if (glob.isEmpty() && !start.isFolder()) {
            return List.of(start);
        }
        Predicate<String> wanted = glob.isPresent() ? glob.get()::matches : ResourceLocator::isYaml;
        List<String> names = start.list(glob.map(Glob::depth).orElse(Integer.MAX_VALUE));
        List<ConfigResource> files = new ArrayList<>();
        for (String name : names.stream().filter(wanted).sorted().toList()) {
            files.add(start.resolve(name));
        }
        if (files.isEmpty()) {
            String what =
                    glob.isPresent() ? "nothing that matches " + Suggestions.quote(path) : "no .yaml or .yml file";
            throw new ConfigError(place, start.whereabouts() + " holds " + what, "correct the path, or add a file");
        }
        return files;
    }

    /** A real name may contain brackets or braces. */
    private static boolean existsAsWritten(String path, ConfigResource folder) throws IOException {
        return !path.contains("*")
                && !path.contains("?")
                && folder.resolve(path).exists();
    }

    private static boolean isYaml(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return lower.endsWith(".yaml") || lower.endsWith(".yml");
    }

    /** The message of these two exceptions is only a path. */
    static String reason(IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return "no permission for " + failure.getMessage();
        }
        return failure instanceof NoSuchFileException ? "no such file" : String.valueOf(failure.getMessage());
    }
}
