package dev.txgate.internal.config.yaml;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Parses the files of one configuration into trees whose scalars are all still text. */
public final class YamlReader {
    private final BoundedParser.Total total = new BoundedParser.Total();
    private String fingerprint = "";

    /** Returns a digest of all the files that it has read. */
    public String fingerprint() {
        return fingerprint;
    }

    /** Returns the file's documents. */
    public List<YamlValue> read(ConfigResource source) {
        SourceLocation file = SourceLocation.whole(source.toString());
        String text = ResourceText.read(source);
        fingerprint = UUID.nameUUIDFromBytes((fingerprint + source + "\n" + text).getBytes(StandardCharsets.UTF_8))
                .toString();
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new FailsafeSchema())
                .setMaxAliasesForCollections(Integer.MAX_VALUE) // BoundedParser limits what they expand to
                .setBufferSize(text.length() + 2) // each refill copies the token so far, which is quadratic
                .build();
        StreamReader reader = new StreamReader(settings, text);
        try {
            Composer composer =
                    new Composer(settings, new BoundedParser(new ParserImpl(settings, reader), file, total));
            List<YamlValue> documents = new ArrayList<>();
            while (composer.hasNext()) {
                Node root = composer.next();
                documents.add(new YamlValue("the file", root, file.atLine(line(root.getStartMark()))));
            }
            return documents;
        } catch (MarkedYamlEngineException syntax) {
            throw explain(syntax, text, file);
        } catch (ReaderException unprintable) {
            throw new ConfigError(
                    file.atLine(ResourceText.lineAt(text, Math.max(0, text.indexOf(unprintable.getCodePoint())))),
                    "YAML does not allow the character U+%04X".formatted(unprintable.getCodePoint()),
                    unprintable.getCodePoint() == 0 ? "remove it, or save the file as UTF-8" : "remove it");
        } catch (YamlEngineException | IllegalArgumentException malformed) {
            // The scanner lets the JDK's exceptions through for an escape or a version that is out of range.
            throw new ConfigError(
                    file.atLine(reader.getLine() + 1),
                    "not valid YAML (" + malformed.getMessage() + ")",
                    "if this is text, put it in single quotes");
        }
    }

    /** Returns whether the files so far have used up the limits, so that no more can be read. */
    public boolean isExhausted() {
        return total.isExceeded();
    }

    static int line(Optional<Mark> mark) {
        return mark.map(at -> at.getLine() + 1).orElse(0);
    }

    /** The parser's own message is not used whole, because it quotes the file. */
    private static ConfigError explain(MarkedYamlEngineException syntax, String text, SourceLocation file) {
        int line = line(syntax.getProblemMark().or(syntax::getContextMark));
        int start = line(syntax.getContextMark());
        String context = start == 0 || start == line ? "" : ", " + syntax.getContext() + " from line " + start;
        String culprit = text.lines().skip(Math.max(0, line - 1)).findFirst().orElse("");
        // The parser often stumbles only on the line after a no-break space.
        int noBreak = text.indexOf(":\u00A0");
        if (noBreak >= 0 && ResourceText.lineAt(text, noBreak) <= line) {
            return new ConfigError(
                    file.atLine(ResourceText.lineAt(text, noBreak)),
                    "a no-break space follows the colon",
                    "replace it with a plain space");
        }
        return new ConfigError(
                file.atLine(line),
                "not valid YAML (" + syntax.getProblem().strip() + context + ")",
                likelyFix(culprit, String.valueOf(syntax.getContext())));
    }

    private static String likelyFix(String line, String context) {
        if (line.matches("(?s)[ -]*[\\t\\u00A0].*")) {
            return "indent with plain spaces, not tabs or no-break spaces";
        }
        if (line.startsWith("```")) {
            return "remove the Markdown fence";
        }
        if (context.contains("alias")) {
            return "put a value that starts with * in quotes";
        }
        if (context.contains("quoted")) {
            return "close the quotes, and use single ones around a backslash";
        }
        if (context.contains("flow")) {
            return "close the bracket, and put an item with special characters in quotes";
        }
        return "check the indentation, and write a text that contains ': ' in quotes or as a | block";
    }
}
