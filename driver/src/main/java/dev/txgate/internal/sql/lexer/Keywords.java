package dev.txgate.internal.sql.lexer;

import java.util.Set;

/** The words whose meaning is the same, or harmless, on every database. */
public final class Keywords {
    /** Reserved words that a bracket may follow, and that no function can be called by. */
    public static final Set<String> SYNTAX_BEFORE_BRACKET = words("""
            all and any array as between by case cast check distinct else except exists foreign from having in
            intersect into join lateral like limit not on or primary references returning row select set some table
            then union unique using values when where with
            """);

    /** The words that may stand between a write's verb and its table. */
    public static final Set<String> WRITE_MODIFIERS = words("low_priority high_priority delayed quick ignore");

    public static final Set<String> SET_OPERATORS = words("union intersect except minus");

    public static final Set<String> AFTER_WHERE =
            words("group having window qualify order limit offset fetch option union intersect except minus");

    public static final Set<String> AGGREGATES = words("""
            any_value approx_count_distinct approx_quantile array_agg avg bit_and bit_and_agg bit_or bit_or_agg bit_xor
            bit_xor_agg bool_and bool_or checksum_agg corr count count_big count_if covar_pop covar_samp every
            group_concat json_agg json_arrayagg json_group_array json_group_object json_object_agg json_objectagg
            jsonb_agg jsonb_object_agg listagg max median min mode percentile_cont percentile_disc quantile
            quantile_cont quantile_disc range_agg regr_count regr_intercept regr_r2 regr_slope std stddev stddev_pop
            stddev_samp stdev stdevp string_agg sum total var var_pop var_samp variance varp xmlagg
            """);

    /** Built-in functions that give one value for one row, and read no table. */
    public static final Set<String> SCALARS = words("""
            abs acos adddate age array_length array_position array_to_string ascii asin atan atan2 bin bit_length btrim
            cardinality cbrt ceil ceiling char char_length character_length charindex chr coalesce concat concat_ws
            conv convert convert_tz cos cot curdate current_date current_time current_timestamp curtime date date_add
            date_format date_part date_sub date_trunc dateadd datediff datepart daterange datetime day dayname
            dayofmonth dayofweek dayofyear decode degrees div elt encode exp extract field find_in_set floor format
            formatdatetime from_unixtime getdate glob greatest hex hour if ifnull iif initcap instr int4range int8range
            isempty isfinite isnull json json_array json_array_length json_build_object json_contains json_extract
            json_length json_object json_type json_typeof json_unquote json_valid json_value jsonb_array_length
            jsonb_build_object jsonb_exists jsonb_extract_path_text jsonb_path_exists jsonb_set jsonb_typeof julianday
            last_day lcase least left len length ln localtime localtimestamp locate log log10 log2 lower lpad ltrim
            make_date make_interval md5 mid minute mod month monthname now nullif num_nonnulls num_nulls numrange nvl
            nvl2 octet_length overlay pi position pow power printf quarter quote radians rand random regexp
            regexp_instr regexp_like regexp_match regexp_replace regexp_substr repeat replace reverse right round rpad
            rtrim scale second sha1 sha2 sha256 sign sin soundex space split_part sqrt starts_with str_to_date strcmp
            strftime string_to_array strpos subdate substr substring substring_index sysdate tan time timediff
            timestamp timestampadd timestampdiff timezone to_char to_date to_days to_json to_jsonb to_number
            to_timestamp translate trim trunc truncate tsrange tstzrange typeof ucase unhex unicode unix_timestamp
            unixepoch upper utc_date utc_timestamp week weekday width_bucket year
            """);

    /** Other built-in functions, types and keywords that are common before a bracket. */
    private static final Set<String> OTHERS = words("""
        against bigint binary bit character conflict connection_id cube cume_dist current_database current_schema
        current_setting current_user currval database decimal dense_rank double elseif elsif filter first_value float
        found_rows gen_random_uuid generate_series group grouping index int integer interval key lag last_insert_id
        last_insert_rowid last_value lastval lead match materialized nextval nth_value ntile numeric nvarchar offset
        over overlaps partition percent_rank perform raise random_uuid rank return rollup row_count row_number
        scope_identity set_config sets setval top unnest until user uuid value varbinary varchar varying version while
        """);

    private Keywords() {}

    /** Returns whether a name before a bracket is known to call nothing that writes, unless a user redefined it. */
    public static boolean isBuiltIn(String name) {
        return SCALARS.contains(name) || AGGREGATES.contains(name) || OTHERS.contains(name);
    }

    public static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+"));
    }
}
