/* Which parts of a command are masked, and which names count as secret. */
#include "tests/unit/unit.h"

#include "base/buf.h"
#include "base/text.h"
#include "policy/secrets/secrets.h"

/* A row is a command with a tab between its words. What stands in <angle brackets> has to be masked, and no more. */
static void check_row(const char *row)
{
    auto_strv argv = { 0 }, masked = { 0 }, values = { 0 };
    auto_buf word = { 0 }, expected = { 0 }, got = { 0 };
    bool inside = false;

    for (const char *at = row; *at; at++) {
        if (*at == '<' || *at == '>')
            inside = *at == '<';
        else if (*at == '\t')
            strv_add(&argv, buf_text(&word)), buf_cut(&word, 0);
        else
            buf_add_char(&word, *at);
        if (*at == '>')
            buf_add_text(&expected, "***");
        else if (!inside)
            buf_add_char(&expected, *at);
    }
    strv_add(&argv, buf_text(&word));
    assert_int_equal(mask_secrets(argv.items, &values, &masked), 0);
    for (size_t i = 0; i < masked.count; i++)
        buf_printf(&got, "%s%s", i ? "\t" : "", masked.items[i]);
    assert_string_equal(buf_text(&got), buf_text(&expected));
}

TEST(secrets_in_words_are_masked)
{
    static const char *const rows[] = {
        "tool\t--password\t<two words>\tfile",
        "tool\t--token=<a&b c>\t--api-key\t<k>\t-storepass\t<p>",
        "java\t-Dspring.datasource.password=<p>\t--clientSecret=<s>",
        "env\tGITHUB_TOKEN=<t>\tPGPASSWORD=<p q>\tMYSQL_PWD=<p>\tmake",
        "docker\trun\t-e\tAWS_SECRET_ACCESS_KEY=<k>\t--env=DB_PASS=<p>\timage",
        "git\tclone\thttps://me:<p@ss>@example.com/a@b",
        "git\tclone\thttps://<0123456789abcdef01234567>@example.com/a",
        "psql\tDATABASE_URL=postgres://me:<p>@db:5432/x",
        "curl\thttps://example.com/?a=1&access_token=<t>&b=2",
        "curl\t-H\tAuthorization: <Basic YTpi>\t-H\tX-Api-Key:<k>\t-H\tAccept: text/plain",
        "curl\t-d\t{\"user\": \"me\", \"password\": \"<a\\\"b>\", \"api_key\":<12>}",
        "curl\t-u\tme:<p>\t-ume:<p>\t--user=me:<p>\t--user-agent\ta:b",
        "sudo\t/usr/bin/mysql\t-uroot\t-p<p>\t-p\tdatabase",
        "sshpass\t-p\t<p>\tssh\t-p\t22\thost",
        "docker\tlogin\t-u\tme\t-p\t<p>",
        "echo\t<ghp_NotARealToken0000000000000000000>\t<AKIAIOSFODNN7EXAMPLE>",
        "echo\t-----BEGIN RSA PRIVATE KEY-----<\nMIIB\n>",
    };

    for_rows(row, rows)
        check_row(*row);
}

TEST(secrets_in_shell_lines_are_masked)
{
    static const char *const rows[] = {
        "bash\t-c\tTOKEN=<t> make && tool --password <p> file",
        "bash\t-lc\texport API_KEY='<a b>'; tool --token \"<c d>\" --secret=\"<e f>\" x",
        "bash\t-c\tcurl -H 'Authorization: <Bearer t>' -u me:<p> example.com | sort -u a:b",
        "bash\t-c\tcurl -d \"{\\\"password\\\": \\\"<p>\\\"}\" example.com",
        "bash\t-c\tmysql -p<p> db; mkdir -pv x",
        "bash\t-c\ttool --password \\\n  <p> \\\n  file",
        "bash\t-c\tssh host \"sh -c 'sshpass -p <p> true'\"",
        "bash\t-c\techo Bearer <abc123> && echo $(tool --token <t>)",
        "python\t-c\tlogin(user='me', password='<p>'); token = \"<t>\"",
    };

    for_rows(row, rows)
        check_row(*row);
}

TEST(ordinary_words_stay)
{
    static const char *const rows[] = {
        "git\tcommit\t--author\tMe\t--author=Me\t-m\tauth: fix the token parser",
        "python\ttokenizer.py\t--max-tokens\t5\tkeyboard=us\t--key\t2\tkey=value",
        "mkdir\t-p\tsecret/token",
        "docker\trun\t-p\t80:80\t-u\t1:1\timage",
        "docker\tlogin\t--password-stdin\texample.com",
        "tool\t--token-file\tpath\t--no-password\thost\t--token\t--verbose",
        "git\tclone\tssh://git@example.com:22/a\thttp://example.com:80/a@b",
        "bash\t-c\tgrep -r password src && test $token == x; echo the bearer of news",
        "ls\tsk-learn-examples-and-a-few-other-notes\t\t'\t\"\t\\",
    };

    for_rows(row, rows)
        check_row(*row);
}

TEST(names_are_judged_by_their_parts)
{
    for (const char *const *name =
             LIST("GH_TOKEN", "OPENAI_API_KEY", "STRIPE_KEY", "SECRET_KEY_BASE", "PGPASSWORD", "SSHPASS", "_authToken");
         *name; name++)
        check(is_secret_name(*name, strlen(*name)), "%s", *name);
    for (const char *const *name = LIST("SSH_AUTH_SOCK", "PWD", "OLDPWD", "XAUTHORITY", "PATH", "GIT_ASKPASS", "",
                                        "GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "PASSWORD_STORE_DIR", "KEY");
         *name; name++)
        check(!is_secret_name(*name, strlen(*name)), "%s", *name);
    assert_false(is_secret_name("MY_TOKEN", 2));
}

TEST(any_text_keeps_its_words)
{
    static const char *const pieces[] = { "token", "=", ":", "\"",     "'",  "\\", " ",    "://", "@",
                                          "-p",    "-", ";", "Bearer", "-c", "\n", "curl", "-u",  "\xff" };
    unsigned seed = 1;

    for (int round = 0; round < 5000; round++) {
        auto_buf text = { 0 };
        auto_strv masked = { 0 }, values = { 0 };
        auto_free char *word = NULL;

        for (int i = 0; i < round % 16; i++)
            buf_add_text(&text, pieces[(unsigned)rand_r(&seed) % COUNT(pieces)]);
        word = strdup(buf_text(&text));
        assert_int_equal(mask_secrets((char *[]){ word, word, "--password=hunter2", NULL }, &values, &masked), 0);
        assert_int_equal(masked.count, 3);
        check(!strstr(masked.items[2], "hunter2"), "%s", word);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_in_words_are_masked), cmocka_unit_test(secrets_in_shell_lines_are_masked),
        cmocka_unit_test(ordinary_words_stay),         cmocka_unit_test(names_are_judged_by_their_parts),
        cmocka_unit_test(any_text_keeps_its_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
