package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.Suggestions;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A path with wildcards.
 *
 * @param folder the part before the first segment with a wildcard
 * @param depth how far below the folder a match can lie
 */
record Glob(String folder, int depth, PathMatcher matcher) {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
    private static final int LONGEST = 255;

    /** Returns nothing for a path without wildcards. */
    static Optional<Glob> parse(String path, SourceLocation place) {
        Matcher wildcard = WILDCARD.matcher(path);
        if (!wildcard.find()) {
            return Optional.empty();
        }
        int split = path.lastIndexOf('/', wildcard.start()) + 1;
        String pattern = path.substring(split);
        if (pattern.length() > LONGEST || pattern.chars().filter(c -> c == '*').count() > ParserLimits.PATTERN_STARS) {
            throw new ConfigError(
                    place,
                    "the pattern " + Suggestions.quote(path) + " is too complex",
                    "use at most " + ParserLimits.PATTERN_STARS + " asterisks and " + LONGEST + " characters");
        }
        try {
            // Java's "**/" demands a folder, which would leave out the files at the top without a word.
            PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + pattern.replace("**/", "{**/,}"));
            int depth = pattern.contains("**") ? Integer.MAX_VALUE : pattern.split("/", -1).length;
            return Optional.of(new Glob(path.substring(0, split), depth, matcher));
        } catch (PatternSyntaxException malformed) {
            throw new ConfigError(
                    place,
                    "the pattern " + Suggestions.quote(path) + " is malformed (" + malformed.getDescription() + ")",
                    "write it like checks/*.yaml");
        }
    }

    boolean matches(String relativePath) {
        return matcher.matches(Path.of(relativePath));
    }
}
