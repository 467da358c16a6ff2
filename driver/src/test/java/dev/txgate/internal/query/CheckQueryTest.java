package dev.txgate.internal.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.internal.dialect.registry.Dialects;
import dev.txgate.internal.sql.lexer.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Derivation for syntax that none of the tested databases runs. */
class CheckQueryTest {
    private static CheckQuery query(String sql) {
        return new CheckQuery(sql, null, true, Dialects.syntaxes().get(4));
    }

    private static String text(QueryTemplate template) {
        return template.fill(slice -> "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT COUNT_BIG(*) FROM [dbo].[Loan Book] WHERE [fee] < 0      | SELECT * FROM [dbo].[Loan Book] WHERE [fee] < 0
            SELECT COUNT_BIG([a]]b]) FROM [Loan Book] WITH (NOLOCK)         | SELECT * FROM [Loan Book] WITH (NOLOCK) WHERE ([a]]b]) IS NOT NULL
            SELECT COUNT(*) FROM (SELECT TOP 5 [id] FROM [Loan Book]) AS t  | SELECT * FROM (SELECT TOP 5 [id] FROM [Loan Book]) AS t
            """)
    void theRowsOfACountKeepTheAuthorsText(String count, String rows) {
        CheckQuery query = query(count);
        assertThat(query.tables()).extracting(TableName::key).containsExactly("loan book");
        assertThat(text(query.scalar(name -> null, Narrowing.none("")))).isEqualTo(count);
        assertThat(text(query.rows(name -> null, Narrowing.none("")))).isEqualTo(rows);
    }

    @Test
    void theCountOfRowsKeepsWithOutsideAndDropsTheOrderAndNamesEveryColumn() {
        CheckQuery query = query("WITH c AS (SELECT * FROM [loan]) SELECT [id], fee * 2 FROM c ORDER BY [id]");
        assertThat(text(query.scalar(name -> null, Narrowing.none(""))))
                .matches(
                        "WITH c AS \\(SELECT \\* FROM \\[loan]\\) SELECT COUNT\\(\\*\\) FROM \\(SELECT \\[id], fee \\* 2 AS \\w+ FROM c\\) \\w+");
    }

    @Test
    void aLongChainOfConditionsIsReadAndDeepNestingIsRefused() {
        String chain = "SELECT COUNT(*) FROM loan WHERE id = 0" + " OR id = 1".repeat(5000);
        assertThat(text(query(chain).rows(name -> null, Narrowing.none("")))).isEqualTo(chain.replace("COUNT(*)", "*"));
        assertThatThrownBy(() -> query("SELECT * FROM loan WHERE " + "(".repeat(5000) + "id = 1" + ")".repeat(5000)))
                .hasMessageContaining("nest deeper than 64");
    }
}
