package dev.txgate.internal.sql;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * How a database reads SQL text.
 *
 * @param version the server's version as executable comments spell it, such as 101106
 */
public record Syntax(Set<Feature> features, int version) {

    /** A rule that only some databases have. */
    public enum Feature {
        NESTED_COMMENTS,
        HASH_COMMENTS,
        SLASH_COMMENTS,
        /** Two dashes start a comment only before white space. */
        DASHES_NEED_SPACE,
        RETURN_ENDS_COMMENT,
        /** The server runs what stands in {@code /*!} comments. */
        EXECUTABLE_COMMENTS,
        /** So too for {@code /*M!}; and a plain one that names a version from 50700 to 99999 is skipped. */
        MARKED_EXECUTABLE_COMMENTS,
        UNICODE_SPACES,
        BACKSLASH_ESCAPES,
        /** {@code E'…'} strings take backslash escapes. */
        ESCAPE_STRINGS,
        /** {@code $$…$$} is a string. */
        DOLLAR_STRINGS,
        /** So is {@code $tag$…$tag$}. */
        TAGGED_DOLLAR_STRINGS,
        /** {@code q'[…]'} is a string. */
        Q_STRINGS,
        DOUBLE_QUOTED_STRINGS,
        BACKTICK_NAMES,
        BRACKET_NAMES,
        /** A string may stand where a table's name is expected. */
        STRINGS_AS_NAMES,
        /** A named parameter may end in brackets, inside which quotes mean nothing. */
        BRACKETED_PARAMETERS,
        /** {@code ?} can be an operator, which the driver wants doubled. */
        QUESTION_MARK_OPERATOR,
        PIPES_MEAN_OR,
        /** Patterns and pivots can make columns, and a repeated name gets {@code _1}, {@code _2} and so on. */
        MADE_UP_COLUMNS,
        /** In {@code SET a.b = …}, {@code a} is a column and {@code b} its field. */
        FIELD_ASSIGNMENTS,
        MULTI_TABLE_WRITES,
        /** A CTE sees itself and its later siblings without {@code RECURSIVE}. */
        CTES_ARE_RECURSIVE,
        /** A definition commits the transaction, and cannot be rolled back. */
        DEFINITIONS_COMMIT,
        /** With definitions that commit: those of temporary tables do not. */
        TEMPORARY_TABLES_DO_NOT_COMMIT,
        /** A temporary table hides a table of its name even where a query gives the schema. */
        TEMPORARY_TABLES_HIDE,
        /** Dropping a table deletes its rows first, and so sets off cascades. */
        DROPPING_CASCADES,
        BEGIN_COMMITS,
        END_COMMITS,
        MOST_SETTINGS_COMMIT,
        SAVEPOINTS_BEGIN,
        /** {@code EXECUTE} can run any statement, a commit included. */
        DYNAMIC_SQL,
        /** Blocks in a routine's body nest, and can stand as statements of their own. */
        COMPOUND_STATEMENTS,
        /** The database is unknown: its text is read in each plausible way, and statements need no separator. */
        UNKNOWN
    }

    public Syntax {
        Set<Feature> copy = EnumSet.noneOf(Feature.class);
        copy.addAll(features);
        features = Collections.unmodifiableSet(copy);
    }

    public static Syntax of(Feature... features) {
        return new Syntax(Set.of(features), 0);
    }

    public boolean has(Feature feature) {
        return features.contains(feature);
    }

    public Syntax with(Feature feature, boolean present) {
        Set<Feature> changed = EnumSet.noneOf(Feature.class);
        changed.addAll(features);
        if (present) {
            changed.add(feature);
        } else {
            changed.remove(feature);
        }
        return new Syntax(changed, version);
    }

    /** Returns the ways in which the database may read a text: one, unless the database is unknown. */
    List<Syntax> readings() {
        if (!has(Feature.UNKNOWN)) {
            return List.of(this);
        }
        Syntax plain = with(Feature.BRACKET_NAMES, false);
        return List.of(
                this,
                plain.with(Feature.NESTED_COMMENTS, false).with(Feature.Q_STRINGS, true),
                plain.with(Feature.TAGGED_DOLLAR_STRINGS, true)
                        .with(Feature.ESCAPE_STRINGS, true)
                        .with(Feature.RETURN_ENDS_COMMENT, true),
                plain.with(Feature.DOLLAR_STRINGS, true).with(Feature.SLASH_COMMENTS, true),
                plain.with(Feature.NESTED_COMMENTS, false)
                        .with(Feature.BACKSLASH_ESCAPES, true)
                        .with(Feature.HASH_COMMENTS, true)
                        .with(Feature.DASHES_NEED_SPACE, true)
                        .with(Feature.EXECUTABLE_COMMENTS, true)
                        .with(Feature.MARKED_EXECUTABLE_COMMENTS, true));
    }
}
