#include "store/runs/moment.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

#define MAX_SPAN_DIGITS 9
#define NANOSECONDS 1000000000L

static bool parse_span(const char *text, struct timespec now, struct timespec *ret)
{
    static const char units[] = "smhdw";
    static const time_t seconds[] = { 1, 60, 3600, DAY_SECONDS, 7 * DAY_SECONDS };

    while (*text) {
        size_t digits = strspn(text, "0123456789");
        const char *unit = strchr(units, text[digits]);

        if (!digits || digits > MAX_SPAN_DIGITS || !text[digits] || !unit)
            return false;
        now.tv_sec -= strtol(text, NULL, 10) * seconds[unit - units];
        if (now.tv_sec < 0)
            now = (struct timespec){ 0 };
        text += digits + 1;
    }
    *ret = now;
    return true;
}

/* Returns what follows the time of day, or NULL. */
static const char *parse_clock(const char *text, struct tm *fields, long *nanoseconds)
{
    text = strptime(text, "%H:%M", fields);
    if (!text || *text != ':')
        return text;
    text = strptime(text, ":%S", fields);
    if (!text || *text != '.' || !isdigit((unsigned char)text[1]))
        return text;
    text++;
    for (long worth = NANOSECONDS / 10; isdigit((unsigned char)*text); worth /= 10)
        *nanoseconds += (*text++ - '0') * worth;
    return text;
}

static time_t local_time(struct tm fields, int days_back)
{
    fields.tm_mday -= days_back;
    fields.tm_isdst = -1;
    return mktime(&fields);
}

static bool parse_zone(const char *text, struct tm fields, time_t *ret)
{
    struct tm offset = { 0 };
    const char *end = NULL;
    time_t seconds;

    if (!*text || text_equal(text, "Z")) {
        *ret = *text ? timegm(&fields) : local_time(fields, 0);
        return true;
    }
    if (*text == '+' || *text == '-')
        end = strptime(text + 1, strchr(text, ':') ? "%H:%M" : "%H%M", &offset);
    if (!end || *end)
        return false;
    seconds = offset.tm_hour * 3600L + offset.tm_min * 60L;
    *ret = timegm(&fields) + (*text == '-' ? seconds : -seconds);
    return true;
}

static bool parse_date(const char *text, struct timespec *ret)
{
    struct timespec moment = { 0 };
    struct tm fields = { 0 }, checked;

    if (strspn(text, "0123456789") != 4)
        return false;
    text = strptime(text, "%Y-%m-%d", &fields);
    checked = fields;
    timegm(&checked);
    /* The 31st of a shorter month. */
    if (!text || checked.tm_mday != fields.tm_mday)
        return false;
    if (*text == 'T' || *text == ' ')
        text = parse_clock(text + 1, &fields, &moment.tv_nsec);
    if (!text || !parse_zone(text, fields, &moment.tv_sec))
        return false;
    /* The name of a run has a year of four digits. */
    if (moment.tv_sec < 0)
        moment = (struct timespec){ 0 };
    *ret = moment;
    return true;
}

bool moment_parse(const char *text, struct timespec now, struct timespec *ret)
{
    struct timespec moment = { 0 };
    const char *end;
    struct tm today;

    tzset();
    if (!*text || !localtime_r(&now.tv_sec, &today))
        return false;
    today.tm_hour = today.tm_min = today.tm_sec = 0;
    if (word_in_list(text, "today yesterday")) {
        *ret = (struct timespec){ .tv_sec = local_time(today, text_equal(text, "yesterday")) };
        return true;
    }
    if (parse_span(text, now, ret) || parse_date(text, ret))
        return true;
    end = parse_clock(text, &today, &moment.tv_nsec);
    if (!end || *end)
        return false;
    moment.tv_sec = local_time(today, local_time(today, 0) > now.tv_sec);
    *ret = moment;
    return true;
}
