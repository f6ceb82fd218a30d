#include "supervisor/ask/question_json.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/log/records.h"
#include "supervisor/ask/prompt_words.h"

static json_t *list_choices(unsigned choices)
{
    json_t *list = json_array();

    for (enum choice choice = 0; choice < CHOICES; choice++)
        if (choices & OFFER(choice))
            json_array_append_new(list, json_string(choice_name(choice)));
    return list;
}

static json_t *list_targets(const struct question *question)
{
    json_t *list = json_array();

    for (size_t i = 0; i < question->target_count; i++) {
        const struct risk_target *target = &question->targets[i];
        json_t *item = json_pack("{so sI sI}", "path", json_bytes(target->path), "files", (json_int_t)target->files,
                                 "bytes", (json_int_t)target->bytes);

        if (question->kind == QUESTION_RISK)
            json_object_update_new(item, json_pack("{sb sb}", "more", target->has_more, "absent", target->is_absent));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *list_grants(const struct question *question)
{
    json_t *list = json_array();

    for (size_t i = 0; i < question->grant_count; i++) {
        auto_buf text = { 0 };

        grant_describe(&text, &question->grants[i]);
        json_array_append_new(list, json_bytes(buf_text(&text)));
    }
    return list;
}

static json_t *list_denials(const struct question *question)
{
    json_t *list = json_array();

    for (size_t i = 0; i < question->denial_count; i++) {
        const struct refusal *denial = question->denials[i];
        auto_free char *line = format_text("%s %s", denied_op_name(denial->op, denial->call), denial->path);

        json_array_append_new(list, json_bytes(line));
    }
    return list;
}

static void add_cautions(json_t *object, const struct question *question)
{
    auto_json *names = json_array();
    auto_buf warning = { 0 };

    for (enum caution caution = 0; caution < CAUTIONS; caution++) {
        if (!question->cautions[caution])
            continue;
        json_array_append_new(names, json_string(caution_name(caution)));
        if (warning.length)
            buf_add_text(&warning, "; ");
        buf_add_text(&warning, prompt_words("caution.", caution_name(caution), false));
    }
    if (!json_array_size(names))
        return;
    json_object_set(object, "cautions", names);
    json_object_set_new(object, "warning", json_string(buf_text(&warning)));
}

static void add_subject(json_t *object, const struct question *question)
{
    if (question->risk)
        json_object_set_new(object, "risk", json_string(risk_kind_name(question->risk)));
    if (question->op)
        json_object_set_new(object, "op", json_string(op_name(question->op)));
    if (question->path)
        json_object_set_new(object, "path", json_bytes(question->path));
    record_add_host(object, question->host, question->port);
    if (question->risk || question->target_count)
        json_object_set_new(object, "targets", list_targets(question));
    if (question->prefix.length)
        json_object_set_new(object, "prefix", json_bytes(buf_text(&question->prefix)));
    if (question->project)
        json_object_set_new(object, "project", json_bytes(question->project));
    if (question->diff.count)
        json_object_set_new(object, "diff", json_strv(&question->diff));
    if (question->kind == QUESTION_RETRY)
        json_object_set_new(object, "denials", list_denials(question));
    if (question->kind == QUESTION_RETRY || question->grant_count)
        json_object_set_new(object, "grant", list_grants(question));
}

static void add_origin(json_t *object, const struct question *question)
{
    json_object_set_new(object, "pid", json_integer(question->pid));
    json_object_set_new(object, "chain", json_strv(&question->chain));
    if (question->has_stack)
        json_object_set_new(object, "stack", stack_to_json(&question->stack));
}

json_t *question_to_json(const struct question *question, const char *run, const struct task_ref *task)
{
    json_t *object;

    if (question->has_failed || question->cwd.failed || question->reason.failed || question->prefix.failed)
        return NULL;
    object =
        json_pack("{ss ss ss so so so so}", "type", "question", "id", "", "kind", question_kind_name(question->kind),
                  "argv", json_strv(&question->argv), "cwd", json_bytes(buf_text(&question->cwd)), "reason",
                  json_bytes(buf_text(&question->reason)), "choices", list_choices(question->choices));
    add_subject(object, question);
    add_cautions(object, question);
    if (question->pid)
        add_origin(object, question);
    json_object_set_new(object, "run", json_string(run));
    json_object_update_new(object, json_pack("{ss* so*}", "agent", task->agent, "task", json_bytes(task->name)));
    json_object_set_new(object, "time", json_string(timestamp().text));
    return object;
}

unsigned question_json_choices(const json_t *question)
{
    auto_strv names = { 0 };
    unsigned choices = 0;

    json_to_words(json_object_get(question, "choices"), &names);
    for (enum choice choice = 0; choice < CHOICES; choice++)
        if (strv_contains(&names, choice_name(choice)))
            choices |= OFFER(choice);
    return choices;
}
