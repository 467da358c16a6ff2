package dev.txgate.internal.config;

import dev.txgate.api.GateException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JDBC URL with txgate's settings taken out. The first {@code ?} or {@code ;} decides the style of its parameters. No
 * message quotes the URL, which may hold a password.
 *
 * @param rest every other character of the URL, unchanged
 */
record JdbcUrl(String rest, List<Map.Entry<String, String>> settings) {
    /** DB2 and Informix put a colon before their first parameter. */
    private static final Pattern START = Pattern.compile("(?i)[?;]|:(?=txgate\\.\\w+=)");

    private static final Pattern SETTING = Pattern.compile("(?is)\\s*(txgate\\.[\\w.-]*)\\s*(?:=(.*)|(.*))");
    private static final Pattern MISPLACED = Pattern.compile("(?i)[?&;]\\s*txgate\\.\\w+\\s*=");
    private static final Pattern PARAMETER = Pattern.compile("[?&;]\\s*[\\w.-]+\\s*=");
    private static final Pattern BRACED = Pattern.compile("(?s)[^=]*=\\s*\\{.*");

    /** Returns the URL with one more setting, in the style that it has. */
    static String append(String url, String name, String value) {
        Matcher start = START.matcher(url);
        boolean first = !start.find();
        return first || start.group().equals("?")
                ? url + (first ? "?" : "&") + name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8)
                : url + (url.endsWith(";") ? "" : ";") + name + "={" + value.replace("}", "}}") + "}";
    }

    static JdbcUrl of(String url) throws GateException {
        Matcher start = START.matcher(url);
        if (!start.find()) {
            refuseMisplaced(url, "put '?' or ';' before the first parameter");
            return new JdbcUrl(url, List.of());
        }
        boolean query = start.group().equals("?");
        String separator = query ? "&" : ";";
        String fix = "separate this URL's parameters with '" + separator + "'";
        String head = url.substring(0, start.start());
        refuseMisplaced(head, "put '?' or ';' before the first parameter");

        String tail = url.substring(start.end());
        List<String> kept = new ArrayList<>();
        List<Map.Entry<String, String>> settings = new ArrayList<>();
        for (String parameter : query ? List.of(tail.split("&", -1)) : splitAtSemicolons(tail)) {
            boolean braced = !query && BRACED.matcher(parameter).matches();
            Matcher setting = SETTING.matcher(parameter);
            if (!setting.matches()) {
                if (!braced) {
                    refuseMisplaced(parameter, fix);
                }
                kept.add(parameter);
                continue;
            }
            String name = setting.group(1);
            String value = setting.group(2);
            if (value == null) {
                throw ConnectionSettings.bad(name + " in the URL has no value; write " + name + "=VALUE");
            }
            if (!braced && PARAMETER.matcher(value).find()) {
                throw ConnectionSettings.bad(name + " in the URL runs into the next parameter; " + fix);
            }
            settings.add(Map.entry(name, query ? decode(name, value) : unquote(name, value.strip())));
        }
        String others = String.join(separator, kept);
        boolean none = kept.isEmpty() || (others.isEmpty() && start.group().equals(":"));
        return new JdbcUrl(none ? head : head + start.group() + others, List.copyOf(settings));
    }

    private static void refuseMisplaced(String text, String fix) throws GateException {
        if (MISPLACED.matcher(text).find()) {
            throw ConnectionSettings.bad("a txgate setting in the URL follows the wrong separator; " + fix);
        }
    }

    /** A semicolon does not separate inside SQL Server's braces. */
    private static List<String> splitAtSemicolons(String text) {
        List<String> parameters = new ArrayList<>();
        int from = 0;
        while (true) {
            int end = text.indexOf(';', from);
            if (end >= 0 && BRACED.matcher(text).region(from, end).matches()) {
                end = text.indexOf(';', Math.max(from, closingBrace(text, text.indexOf('{', from))));
            }
            if (end < 0) {
                parameters.add(text.substring(from));
                return parameters;
            }
            parameters.add(text.substring(from, end));
            from = end + 1;
        }
    }

    /** Returns -1 if there is none. Two braces stand for one that is part of the value. */
    private static int closingBrace(String text, int opening) {
        int at = text.indexOf('}', opening);
        while (at >= 0 && text.startsWith("}}", at)) {
            at = text.indexOf('}', at + 2);
        }
        return at;
    }

    private static String unquote(String name, String value) throws GateException {
        if (!value.startsWith("{")) {
            return value;
        }
        if (closingBrace(value, 0) != value.length() - 1) {
            throw ConnectionSettings.bad(name + " in the URL starts with '{'; end it with '}'");
        }
        return value.substring(1, value.length() - 1).replace("}}", "}");
    }

    private static String decode(String name, String value) throws GateException {
        try {
            return URLDecoder.decode(value, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            throw ConnectionSettings.bad(name + " in the URL has a broken % escape; write a percent sign as %25");
        }
    }
}
