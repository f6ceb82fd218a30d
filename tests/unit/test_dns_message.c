#include "tests/unit/unit.h"

#include "base/text.h"
#include "supervisor/net/dns_interpret.h"
#include "tests/unit/dns_samples.h"

#define QUERY_FOR(name, type) SAMPLE(HEAD(ASKING, "\1", "\0") name type)
#define MIXED_CASE "\3wWw\7ExamPle\3ORG\0"

#define assert_holds(buf, literal)                                      \
    do {                                                                \
        assert_int_equal((buf)->length, sizeof(literal) - 1);           \
        assert_memory_equal((buf)->data, literal, sizeof(literal) - 1); \
        buf_cut((buf), 0);                                              \
    } while (0)

static struct dns_query parsed(struct sample sample)
{
    struct dns_query query;

    assert_int_equal(dns_query_parse((const uint8_t *)sample.bytes, sample.length, &query), 0);
    return query;
}

TEST(a_query_has_a_name_only_if_that_is_a_hosts)
{
    static const struct {
        struct sample query;
        const char *name;
    } rows[] = {
        { QUERY_FOR(MIXED_CASE, IN_A), SAMPLE_NAME },
        { QUERY_FOR(WIRE_NAME, IN_A "\0\0\x29\x10\0\0\0\0\0\0\0"), SAMPLE_NAME },
        { QUERY_FOR("\4_ssh\4_tcp\3org\0", IN_A), "_ssh._tcp.org" },
        { QUERY_FOR("\13www.example\3org\0", IN_A), "" },
        { QUERY_FOR("\5www\0x\3org\0", IN_A), "" },
        { QUERY_FOR("\3\33[m\3org\0", IN_A), "" },
        { QUERY_FOR("\0", IN_A), "" },
        { QUERY_FOR(WIRE_NAME, "\0\1\0\3"), "" },
    };

    for_rows(row, rows) {
        struct dns_query query = parsed(row->query);

        check(text_equal(query.name, row->name) && query.type == ns_t_a, "row %td: %s", row - rows, query.name);
    }
}

TEST(a_malformed_query_is_refused)
{
    static const struct sample whole = QUERY_FOR(WIRE_NAME, IN_A);
    static const struct sample rows[] = {
        SAMPLE(HEAD(ANSWERING, "\1", "\0") WIRE_NAME IN_A),
        SAMPLE(HEAD("\x28\0", "\1", "\0") WIRE_NAME IN_A),
        SAMPLE(HEAD(ASKING, "\0", "\0") WIRE_NAME IN_A),
        SAMPLE(HEAD(ASKING, "\2", "\0") WIRE_NAME IN_A WIRE_NAME IN_A),
        QUERY_FOR(TO_QUESTION, IN_A),
        QUERY_FOR("\3www\xC0\x16", IN_A "\3org\0"),
        QUERY_FOR("\x41\1\0", IN_A),
    };
    struct dns_query query;

    for_rows(row, rows)
        check(dns_query_parse((const uint8_t *)row->bytes, row->length, &query) == -EBADMSG, "row %td", row - rows);
    for (size_t length = 0; length < whole.length; length++)
        check(dns_query_parse((const uint8_t *)whole.bytes, length, &query) == -EBADMSG, "%zu bytes", length);
}

/* A query whose name takes `size` bytes. */
static void add_long_query(struct buf *out, size_t size)
{
    add_literal(out, HEAD(ASKING, "\1", "\0"));
    for (size_t left = size - 1; left > 0; left -= SMALLER(left, 64)) {
        int label = (int)SMALLER(left, 64) - 1;

        buf_printf(out, "%cx%0*d", label, label - 1, 0);
    }
    add_literal(out, "\0" IN_AAAA);
}

TEST(the_longest_name_and_the_most_addresses_fit_a_datagram)
{
    auto_buf longest = { 0 }, longer = { 0 }, out = { 0 };
    uint8_t made[DNS_MAX_QUERY];
    struct dns_query query;

    add_long_query(&longer, NS_MAXCDNAME + 1);
    assert_int_equal(dns_query_parse((uint8_t *)longer.data, longer.length, &query), -EBADMSG);
    add_long_query(&longest, NS_MAXCDNAME);
    query = parsed((struct sample){ longest.data, longest.length });
    assert_int_equal(strlen(query.name), 253);
    assert_int_equal(dns_query_make(query.name, ns_t_aaaa, 0x1234, made), longest.length);
    assert_memory_equal(made, longest.data, longest.length);
    dns_reply_addresses(&out, &query, &(struct dns_addresses){ .count = DNS_MAX_ADDRESSES });
    assert_in_range(out.length, longest.length + 1, NS_PACKETSZ);
}

TEST(reverse_names_spell_whole_addresses)
{
    static const struct {
        const char *name, *address;
    } rows[] = {
        { "7.2.0.192.in-addr.arpa", "192.0.2.7" },
        { "f.e.1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa", "2001:db8::1ef" },
        { "e.1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa" },
        { "0.f.e.1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa" },
        { "g.e.1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa" },
        { "2.0.192.in-addr.arpa" },
        { "secret.7.2.0.192.in-addr.arpa" },
        { "07.2.0.192.in-addr.arpa" },
        { "256.2.0.192.in-addr.arpa" },
        { "7.2.0.192.in-addr.arpa.org" },
        { "in-addr.arpa" },
        { "" },
    };

    for_rows(row, rows) {
        struct ip_address ip;
        bool spells = dns_name_to_address(row->name, &ip);

        check(spells == (row->address != NULL), "%s", row->name);
        check(!spells || text_equal(ip_format(&ip).text, text_or(row->address, "")), "%s", row->name);
    }
}

TEST(replies_keep_the_id_and_the_spelling)
{
    struct dns_query a = parsed((struct sample)QUERY_FOR(MIXED_CASE, IN_A "spare"));
    struct dns_query aaaa = parsed((struct sample)SAMPLE(HEAD("\0\0", "\1", "\0") MIXED_CASE IN_AAAA));
    struct dns_query ptr = parsed((struct sample)QUERY_FOR(MIXED_CASE, "\0\14\0\1"));
    struct dns_addresses found = { .items = { ip_from_v4(0xC0000201), ip_from_v4(0xC0000202) }, .count = 2, .ttl = 60 };
    auto_buf out = { 0 };

    dns_reply_empty(&out, &a, ns_r_nxdomain);
    assert_holds(&out, HEAD("\x81\x83", "\1", "\0") MIXED_CASE IN_A);
    dns_reply_truncated(&out, &a);
    assert_holds(&out, HEAD(TRUNCATED, "\1", "\0") MIXED_CASE IN_A);
    dns_reply_addresses(&out, &a, &found);
    assert_holds(&out, HEAD(ANSWERING, "\1", "\2") MIXED_CASE IN_A TO_QUESTION IS_V4("\1") TO_QUESTION IS_V4("\2"));
    found.count = 1;
    assert_true(ip_parse("2001:db8::1", &found.items[0]));
    dns_reply_addresses(&out, &aaaa, &found);
    assert_holds(&out, HEAD("\x80\x80", "\1", "\1") MIXED_CASE IN_AAAA TO_QUESTION IS_V6("\1"));
    dns_reply_name(&out, &ptr, SAMPLE_NAME);
    assert_holds(&out,
                 HEAD(ANSWERING, "\1", "\1") MIXED_CASE "\0\14\0\1" TO_QUESTION "\0\14\0\1\0\0\0\0\0\21" WIRE_NAME);
    dns_reply_name(&out, &ptr, "no..name");
    assert_holds(&out, HEAD("\x81\x82", "\1", "\0") MIXED_CASE "\0\14\0\1");
}

TEST(a_relayed_reply_becomes_the_clients)
{
    struct dns_query query = parsed((struct sample)QUERY_FOR(MIXED_CASE, IN_TXT));
    auto_buf out = { 0 }, text = { 0 }, refusal = { 0 };

    add_literal(&text, "id\x84\x20\0\1\0\1\0\0\0\0" WIRE_NAME IN_TXT TO_QUESTION IN_TXT MINUTE "\0\3\2hi");
    dns_reply_relayed(&out, &query, &text);
    assert_holds(&out, HEAD(ANSWERING, "\1", "\1") MIXED_CASE IN_TXT TO_QUESTION IN_TXT MINUTE "\0\3\2hi");
    add_literal(&refusal, "id\x81\x05\0\0\0\0\0\0\0\0");
    dns_reply_relayed(&out, &query, &refusal);
    assert_holds(&out, HEAD("\x81\x85", "\1", "\0") MIXED_CASE IN_TXT);
}

/* "malformed", or the rcode, the TTL and the addresses. */
static char *meaning_of(uint16_t type, const char *bytes, size_t length)
{
    auto_free uint8_t *copy = malloc(length);
    struct dns_reading reading;
    auto_buf text = { 0 };

    dns_interpret(&(struct dns_question){ type, SAMPLE_NAME }, memcpy(copy, bytes, length), length, &reading);
    if (reading.rcode == DNS_MALFORMED)
        return strdup("malformed");
    buf_printf(&text, "%d %u", reading.rcode, reading.addresses.ttl);
    for (size_t i = 0; i < reading.addresses.count; i++)
        buf_printf(&text, " %s", ip_format(&reading.addresses.items[i]).text);
    return buf_take(&text);
}

#define OTHER "\3net\0"
#define IS_OTHER IN_CNAME "\0\0\0\5\0\5" OTHER

TEST(replies_are_interpreted)
{
    static const struct {
        const char *what;
        struct sample reply;
        const char *meaning;
        uint16_t type;
    } rows[] = {
        { "two", SAMPLE(REPLY_A(ANSWERING, "\2") TO_QUESTION IS_V4("\1") MIXED_CASE IS_V4("\2")),
          "0 60 192.0.2.1 192.0.2.2" },
        { "spare bytes", SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IS_V4("\1") "xx"), "0 60 192.0.2.1" },
        { "an alias", SAMPLE(REPLY_A(ANSWERING, "\2") TO_QUESTION IS_OTHER OTHER IS_V4("\1")), "0 5 192.0.2.1" },
        { "an alias last", SAMPLE(REPLY_A(ANSWERING, "\2") OTHER IS_V4("\1") TO_QUESTION IS_OTHER), "0 5 192.0.2.1" },
        { "an alias alone", SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IS_OTHER), "0 0" },
        { "another owner", SAMPLE(REPLY_A(ANSWERING, "\1") OTHER IS_V4("\1")), "0 0" },
        { "a dot in a label", SAMPLE(REPLY_A(ANSWERING, "\1") "\13www.example\3org\0" IS_V4("\1")), "0 0" },
        { "another family", SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IS_V6("\1")), "0 0" },
        { "another class", SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION "\0\1\0\3" MINUTE "\0\4\1\1\1\1"), "0 0" },
        { "no answer", SAMPLE("id" ANSWERING "\0\1\0\0\0\0\0\1" WIRE_NAME IN_A TO_QUESTION IS_V4("\1")), "0 0" },
        { "a negative TTL", SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IN_A "\xFF\0\0\0\0\4\1\1\1\1"), "0 0 1.1.1.1" },
        { "no such name", SAMPLE(REPLY_A("\x81\x83", "\1") TO_QUESTION IS_V4("\1")), "3 0" },
        { "a bare refusal", SAMPLE(HEAD("\x81\x85", "\0", "\0")), "5 0" },
        { "cut", SAMPLE(REPLY_A(TRUNCATED, "\3") TO_QUESTION IS_V4("\1") TO_QUESTION IN_A), "0 60 192.0.2.1" },
        { "IPv6",
          SAMPLE(HEAD(ANSWERING, "\1", "\2") WIRE_NAME IN_AAAA TO_QUESTION IN_AAAA MINUTE
                 "\0\x10\0\0\0\0\0\0\0\0\0\0\xFF\xFF\x7F\0\0\1" TO_QUESTION IS_V6("\1")),
          "0 60 2001:db8::1", ns_t_aaaa },
        { "text", SAMPLE(HEAD(ANSWERING, "\1", "\1") WIRE_NAME IN_TXT TO_QUESTION IS_V4("\1")), "0 0", ns_t_txt },

        { "cut without a mark", SAMPLE(REPLY_A(ANSWERING, "\2") TO_QUESTION IS_V4("\1") TO_QUESTION IN_A) },
        { "65,535 records", SAMPLE("id" ANSWERING "\0\1\xFF\xFF\0\0\0\0" WIRE_NAME IN_A TO_QUESTION IS_V4("\1")) },
        { "a query", SAMPLE(REPLY_A(ASKING, "\0")) },
        { "no question", SAMPLE(HEAD(ANSWERING, "\0", "\1") WIRE_NAME IS_V4("\1")) },
        { "another name", SAMPLE(HEAD(ANSWERING, "\1", "\1") OTHER IN_A WIRE_NAME IS_V4("\1")) },
        { "another type", SAMPLE(HEAD(ANSWERING, "\1", "\1") WIRE_NAME IN_TXT TO_QUESTION IS_V4("\1")) },
        { "a compressed question", SAMPLE(HEAD(ANSWERING, "\1", "\1") "\xC0\x12" IN_A WIRE_NAME IS_V4("\1")) },
        { "a pointer to itself", SAMPLE(REPLY_A(ANSWERING, "\1") "\xC0\x21" IS_V4("\1")) },
        { "a name without end", SAMPLE(REPLY_A(ANSWERING, "\1") "\1x\xC0\x21" IS_V4("\1")) },
        { "a pointer past the end", SAMPLE(REPLY_A(ANSWERING, "\1") "\xFF\xFF" IS_V4("\1")) },
        { "a short address", SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IN_A MINUTE "\0\3\1\1\1") },
        { "an empty alias", SAMPLE(REPLY_A(ANSWERING, "\2") TO_QUESTION IN_CNAME MINUTE "\0\0" OTHER IS_V4("\1")) },
        { "a loop of aliases",
          SAMPLE(REPLY_A(ANSWERING, "\2") TO_QUESTION IS_OTHER OTHER IN_CNAME MINUTE "\0\2" TO_QUESTION) },
    };

    for_rows(row, rows) {
        auto_free char *meaning = meaning_of(row->type ? row->type : ns_t_a, row->reply.bytes, row->reply.length);

        check(text_equal(meaning, text_or(row->meaning, "malformed")), "%s: %s", row->what, meaning);
    }
}

TEST(the_largest_reply_gives_its_first_addresses)
{
    auto_buf reply = { 0 };
    auto_free char *meaning = NULL;

    add_literal(&reply, "id" ANSWERING "\0\1\x0F\xA0\0\0\0\0" WIRE_NAME IN_A);
    for (int i = 0; i < 4000; i++) {
        add_literal(&reply, TO_QUESTION IS_V4(""));
        buf_add_char(&reply, (char)i);
    }
    meaning = meaning_of(ns_t_a, reply.data, reply.length);
    assert_string_equal(meaning,
                        "0 60 192.0.2.0 192.0.2.1 192.0.2.2 192.0.2.3 192.0.2.4 192.0.2.5 192.0.2.6 192.0.2.7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_has_a_name_only_if_that_is_a_hosts),
        cmocka_unit_test(a_malformed_query_is_refused),
        cmocka_unit_test(the_longest_name_and_the_most_addresses_fit_a_datagram),
        cmocka_unit_test(reverse_names_spell_whole_addresses),
        cmocka_unit_test(replies_keep_the_id_and_the_spelling),
        cmocka_unit_test(a_relayed_reply_becomes_the_clients),
        cmocka_unit_test(replies_are_interpreted),
        cmocka_unit_test(the_largest_reply_gives_its_first_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
