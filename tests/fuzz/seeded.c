/*
 * Drives a fuzz target without libFuzzer, the same way each time.
 *
 *     TARGET SEEDS ROUNDS          tries each seed, then that many mutations of them
 *     TARGET SEEDS --write FOLDER  writes each seed to a file, as a corpus for libFuzzer
 *
 * SEEDS has an input on each line, in which %XX is a byte. Lines that start with # are left out.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>

#include "base/io.h"
#include "tests/fuzz/fuzz.h"

#define MAX_SPAN 24
#define MAX_EDITS 4

struct seeds {
    struct buf *items;
    size_t count;
};

/* The input being tried, for the signal handler. */
static struct buf spelled;

static void seeds_free(struct seeds *seeds)
{
    for (size_t i = 0; i < seeds->count; i++)
        buf_free(&seeds->items[i]);
    free(seeds->items);
}

static void add_seed(struct seeds *seeds, const char *line)
{
    struct buf seed = { 0 };

    for (; *line && *line != '\n'; line++) {
        if (*line == '%' && strspn(line + 1, "0123456789ABCDEF") >= 2) {
            buf_add_char(&seed, (char)strtol((char[]){ line[1], line[2], '\0' }, NULL, 16));
            line += 2;
        } else {
            buf_add_char(&seed, *line);
        }
    }
    require(array_grow(&seeds->items, seeds->count, sizeof(seed)) == 0);
    seeds->items[seeds->count++] = seed;
}

static void read_seeds(const char *path, struct seeds *seeds)
{
    auto_fclose FILE *file = fopen(path, "re");
    auto_free char *line = NULL;
    size_t size = 0;

    if (!file)
        err(2, "%s", path);
    while (getline(&line, &size, file) > 0)
        if (!strchr("#\n", *line))
            add_seed(seeds, line);
    require(seeds->count > 0);
}

static void write_corpus(const struct seeds *seeds, const char *path)
{
    auto_close int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    for (size_t i = 0; i < seeds->count; i++) {
        auto_free char *name = format_text("seed-%zu", i);

        require(replace_file_at(folder, name, buf_text(&seeds->items[i]), seeds->items[i].length, 0644) == 0);
    }
}

/* Replaces a span, which may be empty, by nothing, by any byte, or by a span of some seed. */
static void mutate(struct buf *input, const struct seeds *seeds, uint64_t *dice)
{
    const struct buf *donor = &seeds->items[draw(dice, seeds->count)];
    size_t at = draw(dice, input->length + 1), from = draw(dice, donor->length + 1);
    size_t cut = draw(dice, 2) ? 0 : draw(dice, MIN(MAX_SPAN, input->length - at + 1));
    size_t way = draw(dice, 4);
    struct buf result = { 0 };

    buf_add(&result, buf_text(input), at);
    if (way == 1)
        buf_add_char(&result, (char)draw(dice, 256));
    if (way > 1)
        buf_add(&result, buf_text(donor) + from, draw(dice, MIN(way == 2 ? 2 : MAX_SPAN, donor->length - from + 1)));
    buf_add(&result, buf_text(input) + at + cut, input->length - at - cut);
    buf_free(input);
    *input = result;
}

static void show_input(int number)
{
    (void)number;
    _exit(write(STDOUT_FILENO, spelled.data, spelled.length) < 0 ? 2 : 1);
}

static void try_input(const struct buf *input)
{
    buf_cut(&spelled, 0);
    buf_add_text(&spelled, "as a line of the seeds: ");
    for (size_t i = 0; i < input->length; i++) {
        unsigned char c = (unsigned char)input->data[i];

        if (c < ' ' || c > '~' || c == '%' || c == '#')
            buf_printf(&spelled, "%%%02X", c);
        else
            buf_add_char(&spelled, (char)c);
    }
    buf_add_char(&spelled, '\n');
    LLVMFuzzerTestOneInput((const uint8_t *)buf_text(input), input->length);
}

int main(int argc, char **argv)
{
    CLEANUP(seeds_free) struct seeds seeds = { 0 };
    uint64_t dice = 1;

    if (argc != 3 && (argc != 4 || !text_equal(argv[2], "--write")))
        errx(2, "usage: SEEDS ROUNDS, or SEEDS --write FOLDER");
    read_seeds(argv[1], &seeds);
    if (argc == 4) {
        write_corpus(&seeds, argv[3]);
        return 0;
    }
    signal(SIGABRT, show_input);
    for (size_t i = 0; i < seeds.count; i++)
        try_input(&seeds.items[i]);
    for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
        const struct buf *seed = &seeds.items[draw(&dice, seeds.count)];
        auto_buf input = { 0 };

        buf_add(&input, buf_text(seed), seed->length);
        for (size_t edits = 1 + draw(&dice, MAX_EDITS); edits > 0; edits--)
            mutate(&input, &seeds, &dice);
        try_input(&input);
    }
    return 0;
}
