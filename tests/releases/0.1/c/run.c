// The run that `same_run.rs` makes from Rust, and then every way of holding the library wrong.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spirant.h"

#define GIVES(result, call) gives(result, call, __LINE__)
#define OK(call) GIVES(SPIRANT_OK, call)
#define HOLDS(truth) gives(1, (truth) ? 1 : 0, __LINE__)

static void gives(int wanted, int got, int line) {
    if (got != wanted) {
        fprintf(stderr, "line %d gave %d: %s\n", line, got, spirant_last_error());
        exit(1);
    }
}

static void print_events(SpirantEngine engine) {
    SpirantEvent event = {.size = sizeof event};
    const char *line;
    while (spirant_next_event(engine, &event) == SPIRANT_OK) {
        OK(spirant_event_json(engine, &line));
        puts(line);
        if (event.kind == SPIRANT_EVENT_COMMAND) {
            HOLDS(event.argument_count == 5);
            printf("%s %s %s %d\n", event.emitter_name, event.name, event.arguments[2].value.name,
                   (int)event.arguments[3].value.integer);
        }
    }
}

static void run(SpirantBank bank) {
    SpirantSettings settings = {.size = sizeof settings, .seed = 7, .rate = 44100};
    SpirantEngine engine;
    SpirantRenderer renderer;
    SpirantEmitter ann, other;
    SpirantVariable speed, hurt, tension, storm, steps;
    SpirantVoice voice;
    SpirantBus world;
    SpirantValue count;
    float samples[2 * 735];
    double power = 0;

    OK(spirant_engine_detached(bank, &settings, &engine, &renderer));
    OK(spirant_emitter(engine, "\xc3\xa5se", &ann));
    OK(spirant_emitter(engine, NULL, &other));
    OK(spirant_variable(engine, "speed", &speed));
    OK(spirant_variable(engine, "hurt", &hurt));
    OK(spirant_variable(engine, "tension", &tension));
    OK(spirant_variable(engine, "storm", &storm));
    OK(spirant_variable(engine, "steps", &steps));
    OK(spirant_bus(engine, "world", &world));
    SpirantArgument arguments[] = {
        {NULL, {.kind = SPIRANT_VALUE_NAME, .name = "usual"}},
        {"friend", {.kind = SPIRANT_VALUE_EMITTER, .emitter = other}},
    };
    OK(spirant_start(engine, ann, "walk", arguments, 2, &voice));
    for (int frame = 0; frame < 90; frame++) {
        SpirantPose pose = {.position = {(float)frame, 0, -2}};
        OK(spirant_set_number(engine, ann, speed, frame / 4.0));
        OK(spirant_place(engine, ann, &pose));
        OK(spirant_set_bool(engine, ann, hurt, frame > 20));
        OK(spirant_set_number(engine, (SpirantEmitter){0}, storm, frame / 10));
        if (frame == 30) OK(spirant_set_name(engine, ann, tension, "combat"));
        if (frame == 40) OK(spirant_pause(engine, world));
        if (frame == 50) OK(spirant_resume(engine, world));
        if (frame == 55) OK(spirant_reload(engine, bank));
        if (frame == 60) OK(spirant_remove(engine, other));
        if (frame == 70) OK(spirant_restart(engine, voice));
        if (frame == 80) OK(spirant_stop(engine, voice, 0.05));
        OK(spirant_update(engine));
        OK(spirant_render(renderer, samples, 735));
        for (int index = 0; index < 2 * 735; index++) power += (double)samples[index] * samples[index];
        print_events(engine);
    }
    OK(spirant_get(engine, ann, steps, &count));
    printf("%d steps, power %d\n", (int)count.integer, (int)(power * 1000));
    OK(spirant_engine_destroy(engine));
    OK(spirant_renderer_destroy(renderer));
}

static void misuse(SpirantBank bank) {
    SpirantEngine engine, second;
    SpirantRenderer renderer, second_renderer;
    SpirantEmitter own, foreign;
    SpirantVariable speed;
    SpirantLevel level;
    SpirantSettings unsized = {0}, odd = {.size = sizeof odd, .layout = 9};
    SpirantValue value = {.kind = 99};
    float samples[2];

    GIVES(SPIRANT_BAD_BANK, spirant_bank_load_from_memory("junk", "junk", 4, NULL));
    HOLDS(strstr(spirant_last_error(), "`junk` is not a Spirant bank"));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_bank_compile(NULL, NULL));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_engine_detached(bank, &unsized, NULL, NULL));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_engine_detached(bank, &odd, NULL, NULL));
    GIVES(SPIRANT_BAD_HANDLE, spirant_update((SpirantEngine){0}));
    GIVES(SPIRANT_BAD_HANDLE, spirant_update((SpirantEngine){bank.id}));

    // As a game would pass them that was built when the structs were shorter.
    uint32_t *short_settings = calloc(2, 4), *short_event = calloc(4, 4);
    short_settings[0] = 8;
    short_event[0] = 16;
    OK(spirant_engine_detached(bank, (SpirantSettings *)short_settings, &engine, &renderer));
    OK(spirant_engine_detached(bank, NULL, &second, &second_renderer));
    OK(spirant_emitter(engine, "main", &own));
    OK(spirant_emitter(second, "main", &foreign));
    OK(spirant_variable(engine, "speed", &speed));
    OK(spirant_start(engine, own, "walk", NULL, 0, NULL));
    OK(spirant_update(engine));
    OK(spirant_render(renderer, samples, 1));
    OK(spirant_next_event(engine, (SpirantEvent *)short_event));
    HOLDS(short_event[0] == 16 && short_event[1] == SPIRANT_EVENT_COMMAND);
    free(short_settings);
    free(short_event);

    GIVES(SPIRANT_BAD_HANDLE, spirant_set_number(engine, foreign, speed, 1));
    GIVES(SPIRANT_BAD_HANDLE, spirant_set_number(second, foreign, speed, 1));
    GIVES(SPIRANT_BAD_HANDLE, spirant_stop(engine, (SpirantVoice){0}, -1));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_set(engine, own, speed, &value));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_start(engine, own, "\xff", NULL, 0, NULL));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_start(engine, own, "walk", NULL, 3, NULL));
    GIVES(SPIRANT_BAD_ARGUMENT, spirant_render(renderer, NULL, 1));
    GIVES(SPIRANT_WRONG_VALUE, spirant_set_name(engine, own, speed, "fast"));
    GIVES(SPIRANT_UNKNOWN_NAME, spirant_start(engine, own, "wlak", NULL, 0, NULL));
    HOLDS(strstr(spirant_last_error(), "did you mean `walk`?"));
    OK(spirant_add_bank(engine, bank, &level));
    OK(spirant_drop_bank(engine, level));
    GIVES(SPIRANT_BAD_HANDLE, spirant_drop_bank(engine, level));
    OK(spirant_remove(engine, own));
    GIVES(SPIRANT_BAD_HANDLE, spirant_set_number(engine, own, speed, 1));

    OK(spirant_engine_destroy(engine));
    OK(spirant_engine_destroy(second));
    GIVES(SPIRANT_BAD_HANDLE, spirant_engine_destroy(engine));
    OK(spirant_render(renderer, samples, 1));
    OK(spirant_renderer_destroy(renderer));
    OK(spirant_renderer_destroy(second_renderer));
    GIVES(SPIRANT_BAD_HANDLE, spirant_render(renderer, samples, 1));
}

int main(int count, char **arguments) {
    SpirantBank bank;
    HOLDS(count == 2);
    OK(spirant_bank_compile(arguments[1], &bank));
    run(bank);
    misuse(bank);
    OK(spirant_bank_release(bank));
    GIVES(SPIRANT_BAD_HANDLE, spirant_bank_release(bank));
    return 0;
}
