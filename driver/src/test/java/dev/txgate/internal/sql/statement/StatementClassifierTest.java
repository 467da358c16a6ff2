package dev.txgate.internal.sql.statement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.internal.dialect.registry.Dialects;
import dev.txgate.internal.sql.dml.DmlParser;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.statement.Classification.Commit;
import dev.txgate.internal.sql.statement.Classification.Control;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

class StatementClassifierTest {
    private static final List<String> DIALECTS = List.of("postgresql", "mysql", "mariadb", "h2", "sqlite", "other");

    private static SqlSyntax syntax(String dialect) {
        List<SqlSyntax> all = Dialects.syntaxes();
        return switch (dialect) {
            case "postgresql" -> all.get(0);
            case "mysql" -> new SqlSyntax(all.get(1).grammar(), all.get(1).behaviours(), 90600);
            case "mariadb" ->
                new SqlSyntax(all.get(1).grammar(), all.get(1).behaviours(), 101106)
                        .with(Grammar.MARKED_EXECUTABLE_COMMENTS, true);
            case "h2" -> all.get(2);
            case "sqlite" -> all.get(3);
            default -> all.get(4);
        };
    }

    /** Returns the tables that are written, with "*" for any; {@code f} and {@code p} are a user's routines. */
    private static Set<String> written(Classification classification) {
        Set<String> tables = new HashSet<>();
        for (WriteSet writeSet : List.of(classification.pending(), classification.unguarded())) {
            writeSet.writes().forEach(write -> tables.add(write.table().key()));
            if (writeSet.mayWriteAnyTable()
                    || writeSet.calls().contains("f")
                    || writeSet.calls().contains("p")) {
                tables.add("*");
            }
        }
        return tables;
    }

    /** The expected tables are model-labelled. A star marks the statements that may be taken to write any table. */
    @ParameterizedTest
    @CsvFileSource(resources = "/write-statements.tsv", delimiter = '\t', numLinesToSkip = 1, quoteCharacter = '\0')
    void noWrittenTableIsMissedAndNoReadIsTakenForAWrite(String dialect, String expected, String sql) {
        Set<String> written = written(StatementClassifier.classify(sql.replace("\\n", "\n"), syntax(dialect)));
        if (expected.equals("-")) {
            assertThat(written).isEmpty();
        } else if (expected.startsWith("*")) {
            assertThat(written).contains("*");
        } else {
            assertThat(written).doesNotContain("*");
            Set<String> tables = new HashSet<>(List.of(expected.split(",")));

            assertThat(written).containsAll(tables);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\0', textBlock = """
            postgresql | COMMIT AND CHAIN                                      | COMMIT   | YES
            postgresql | end work                                              | COMMIT   | YES
            postgresql | ROLLBACK TO s                                         | ROLLBACK_TO | NO
            postgresql | SELECT 1; COMMIT                                      | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            postgresql | SELECT '; COMMIT' /* /* */ ; COMMIT */                | NONE     | NO
            postgresql | CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END | NONE | NO
            postgresql | CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT 1; END; END | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            postgresql | CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b) | NONE | NO
            mysql      | SET autocommit = 0                                    | NONE     | NO
            mysql      | SET @@session.`autocommit` := 0 + 1                   | NONE     | MAYBE
            mysql      | SET @a = @@autocommit                                 | NONE     | NO
            mysql      | CREATE TEMPORARY TABLE t (a INT)                      | NONE     | NO
            mysql      | CREATE TABLE temporary (a INT)                        | NONE     | YES
            mysql      | /*! COMMIT */                                         | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            mysql      | /*!99999 SELECT */ /*! COMMIT */                      | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            mysql      | CREATE PROCEDURE q() BEGIN IF 1 THEN COMMIT; END IF; END | NONE  | YES
            mariadb    | SET STATEMENT max_statement_time = 1 FOR COMMIT       | COMMIT   | YES
            mariadb    | BEGIN NOT ATOMIC COMMIT; END                          | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            h2         | SET MODE MySQL                                        | NONE     | MAYBE
            h2         | SET @a = 1                                            | NONE     | NO
            sqlite     | CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT begin FROM b; END | NONE | NO
            sqlite     | CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT 1; END; END | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            sqlite     | SELECT $a('); COMMIT; --')                            | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            other      | UPDATE t SET a = 1 COMMIT                             | EMBEDDED_TRANSACTION_CONTROL | MAYBE
            """)
    void transactionControlIsFoundWhereTheDatabaseWouldRunIt(
            String dialect, String sql, Control control, Commit commit) {
        Classification classification = StatementClassifier.classify(sql, syntax(dialect));
        assertThat(classification.control()).isEqualTo(control);
        assertThat(classification.commit()).isEqualTo(commit);
    }

    @Test
    void noStringNameOrCommentHidesAWriteOrInventsOne() {
        Random random = new Random(7);
        for (int round = 0; round < 5000; round++) {
            String dialect = DIALECTS.get(random.nextInt(DIALECTS.size() - 1));
            SqlSyntax syntax = syntax(dialect);
            String read = "SELECT " + disguise(random, syntax) + " " + disguise(random, syntax) + " FROM t";
            Classification alone = StatementClassifier.classify(read, syntax);
            assertThat(written(alone)).as("%s: %s", dialect, read).isEmpty();
            assertThat(alone.isPlain()).as("%s: %s", dialect, read).isTrue();
            String both = read + ";DELETE/**/FROM orders WHERE a = " + disguise(random, syntax);
            assertThat(written(StatementClassifier.classify(both, syntax)))
                    .as("%s: %s", dialect, both)
                    .containsExactly("orders");
        }
    }

    /** Returns awkward text inside one of the syntax's own kinds of quotes or comments. */
    private static String disguise(Random random, SqlSyntax syntax) {
        String text = noise(
                random,
                List.of(
                        "'",
                        "\"",
                        "`",
                        "\\",
                        ";",
                        "--",
                        "/*",
                        "*/",
                        "$$",
                        "[",
                        "#",
                        "//",
                        " ",
                        "DELETE FROM items",
                        "COMMIT",
                        "é"),
                8);
        String escaped = syntax.has(Grammar.BACKSLASH_ESCAPES) ? text.replace("\\", "\\\\") : text;
        List<String> forms = new ArrayList<>(List.of(
                "'" + escaped.replace("'", "''") + "'",
                "\"" + escaped.replace("\"", "\"\"") + "\"",
                "-- " + text + "\n",
                "/* " + text.replace("*", "") + " */"));
        if (syntax.has(Grammar.ESCAPE_STRINGS)) {
            forms.add("E'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'::text");
            forms.add("$x$" + text + " $x$");
        }
        if (syntax.has(Grammar.BACKTICK_NAMES)) {
            forms.add("`" + text.replace("`", "``") + "`");
        }
        if (syntax.has(Grammar.NESTED_COMMENTS)) {
            forms.add("/* /* */ " + text.replace("*", "") + " */");
        }
        return forms.get(random.nextInt(forms.size()));
    }

    private static String noise(Random random, List<String> pieces, int most) {
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(most); i >= 0; i--) {
            text.append(pieces.get(random.nextInt(pieces.size())));
        }
        return text.toString();
    }

    @Test
    void anyTextIsClassifiedAndALeadingWriteIsNeverARead() {
        List<String> pieces = new ArrayList<>(List.of(
                "'", "\"", "`", "\\", ";", "(", ")", "--", "/*", "/*!", "*/", "$$", "$a$", "[", "]", "?", ",", ".", "=",
                "\n", "\0", "1", "q'", "E'", "{", "@", ":"));
        for (String word :
                "select insert into update set delete from where values create alter table trigger begin end on conflict do as for in or and between returning execute prepare explain call t"
                        .split(" ", -1)) {
            pieces.add(" " + word + " ");
        }
        Random random = new Random(11);
        for (int round = 0; round < 30_000; round++) {
            SqlSyntax syntax = syntax(DIALECTS.get(round % DIALECTS.size()));
            String noise = noise(random, pieces, 25);
            assertThat(StatementClassifier.classify(noise, syntax)).isNotNull();
            String write = List.of("DELETE FROM orders WHERE ", "INSERT INTO orders VALUES ", "UPDATE orders SET ")
                            .get(random.nextInt(3))
                    + noise;
            assertThat(written(StatementClassifier.classify(write, syntax)))
                    .as(write)
                    .containsAnyOf("orders", "*");
            DmlStatement rows = DmlParser.read(write, syntax);
            assertThat(
                            rows == null
                                    ? "orders"
                                    : rows.main().get(0).target().name().key())
                    .isEqualTo("orders");
        }
    }

    @ParameterizedTest
    @CsvSource({"(", "/*", "'EXPLAIN ANALYZE '", "'SET STATEMENT a = 1 FOR '", "'BEGIN '", "'{'", "'WITH a AS ('"})
    void deepNestingOverflowsNoStack(String opening) {
        for (String dialect : DIALECTS) {
            String sql = "DELETE FROM orders;" + opening.repeat(50_000);
            assertThat(written(StatementClassifier.classify(sql, syntax(dialect))))
                    .containsAnyOf("orders", "*");
        }
    }
}
