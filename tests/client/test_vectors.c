/* proto/vectors against the C client, by way of its installed interface where that reaches. */
#include "ack.h"
#include "c/facade.h"
#include "support/test.h"

#include <jansson.h>

static json_t *load(const char *path) {
    json_error_t flaw;
    json_t *cases = json_load_file(path, 0, &flaw);
    require(json_array_size(cases), "%s: %s", path, flaw.text);
    return cases;
}

static int64_t number_of(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    require(json_is_integer(value) || json_is_boolean(value), "no number %s", key);
    return json_is_true(value) + json_integer_value(value);
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void require_pair(json_t *object, const char *key, tw_point got) {
    int x, y;
    require(json_unpack(object, "{s:[ii]}", key, &x, &y) == 0, "no pair %s", key);
    assert_point(got, x, y);
}

static void add_hex(tw_buffer *out, const char *hex) {
    for (; *hex; hex += 2)
        tw_vec_push(out, (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16));
}

static void require_entities(const tileward_client *client, const json_t *entities) {
    size_t count = 0;
    tileward_entity got;
    for (size_t cursor = 0; tileward_next_entity(client, &cursor, &got);) count++;
    assert_int_equal(count, json_array_size(entities));
    json_t *want;
    size_t i;
    json_array_foreach (entities, i, want) {
        assert_true(tileward_get_entity(client, (uint64_t)number_of(want, "id"), &got));
        require_pair(want, "position", tw_facade_inner(got.position));
        assert_string_equal(got.name, text_of(want, "name"));
        assert_string_equal(got.kind, text_of(want, "kind"));
        assert_string_equal(got.fields, text_of(want, "fields"));
        assert_int_equal(got.health, number_of(want, "health"));
        assert_int_equal(got.status, number_of(want, "status"));
        assert_int_equal(got.guild, number_of(want, "guild"));
    }
}

static void require_numbers(const json_t *wanted, const uint32_t *got, size_t count) {
    assert_int_equal(json_array_size(wanted), count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(got[i], json_integer_value(json_array_get(wanted, i)));
}

static void require_marches(const tileward_client *client, const json_t *marches) {
    size_t count = 0, i, j;
    tileward_entity marcher;
    for (size_t cursor = 0; tileward_next_marcher(client, &cursor, &marcher);) count++;
    assert_int_equal(count, json_array_size(marches));
    json_t *march, *want;
    json_array_foreach (marches, i, march) {
        uint64_t beat = tw_beat_of(tileward_get_status(client, 0).tick);
        json_array_foreach (json_object_get(march, "steps"), j, want) {
            tileward_step got;
            require(tileward_next_step(client, (uint64_t)number_of(march, "id"), &beat, &got),
                    "a step is missing");
            require_numbers(want,
                            (uint32_t[]){(uint32_t)got.from.x, (uint32_t)got.from.y,
                                         (uint32_t)got.to.x, (uint32_t)got.to.y,
                                         (uint32_t)got.start_beat, (uint32_t)got.end_beat},
                            6);
        }
    }
}

static void require_land(const tileward_client *client, const json_t *land) {
    json_t *want;
    size_t i;
    json_array_foreach (land, i, want) {
        int x, y, owner;
        require(json_unpack(want, "[iii]", &x, &y, &owner) == 0, "no cell");
        assert_int_equal(tileward_owner(client, (tileward_point){x, y}), owner);
        assert_string_not_equal(tileward_guild_name(client, (uint32_t)owner), "");
    }
}

static void require_summaries(const tileward_client *client, const json_t *summaries) {
    assert_int_equal(tw_facade_mirror(client)->summaries.pages.count, json_array_size(summaries));
    json_t *want, *id;
    size_t i, j;
    json_array_foreach (summaries, i, want) {
        tileward_point chunk;
        tileward_summary got;
        require(json_unpack(want, "{s:[ii]}", "chunk", &chunk.x, &chunk.y) == 0 &&
                    tileward_get_summary(client, chunk, &got),
                "a summary is missing");
        require_numbers(json_object_get(want, "terrain"), got.terrain, TILEWARD_SUMMARY_PARTS);
        require_numbers(json_object_get(want, "owners"), got.owners, TILEWARD_SUMMARY_PARTS);
        assert_int_equal(got.unseen, number_of(want, "unseen"));
        tileward_landmark landmark;
        json_array_foreach (json_object_get(want, "landmarks"), j, id)
            assert_true(tileward_get_landmark(client, chunk, j, &landmark) &&
                        landmark.id == (uint64_t)json_integer_value(id));
    }
}

static void require_checksums(const tw_client *client, const json_t *message) {
    const tw_mirror *mirror = tw_client_mirror(client);
    assert_int_equal(tw_belongings_checksum(&tw_client_status(client)->belongings,
                                            &mirror->physics.grid, mirror->tick),
                     number_of(message, "holdings"));
    tw_arena scratch = {0};
    Tileward__Checksum *sums[TW_CHANNEL_NUMBERS];
    Tileward__Check check = {.channels = sums, .owned = (uint32_t)number_of(message, "owned")};
    json_t *want;
    size_t i;
    json_array_foreach (json_object_get(message, "channels"), i, want) {
        Tileward__Checksum *sum = tw_wire_new(&scratch, &tileward__checksum__descriptor);
        sum->channel = (uint32_t)number_of(want, "channel");
        sum->entities = (uint32_t)number_of(want, "entities");
        sum->terrain = (uint32_t)number_of(want, "terrain");
        sum->notes = (uint32_t)number_of(want, "notes");
        sum->marches = (uint32_t)number_of(want, "marches");
        sum->land = (uint32_t)number_of(want, "land");
        sums[check.n_channels++] = sum;
    }
    assert_true(tw_mirror_matches(mirror, &check));
    tw_arena_clear(&scratch);
}

static void count_in(void *count, const tileward_entity *entity) {
    (void)entity;
    ++*(size_t *)count;
}

static void count_out(void *count, uint64_t entity) {
    (void)entity;
    --*(size_t *)count;
}

TEST(each_message_gives_its_mirror) {
    json_t *cases = load("proto/vectors/streams.json"), *stream, *message;
    size_t i, j;
    json_array_foreach (cases, i, stream) {
        size_t announced = 0;
        tileward_client *client = tileward_create(
            &(tileward_config){.context = &announced, .on_enter = count_in, .on_leave = count_out},
            0);
        json_array_foreach (json_object_get(stream, "messages"), j, message) {
            tw_buffer bytes = {0};
            add_hex(&bytes, text_of(message, "bytes"));
            TW_EACH (byte, &bytes)
                require(tileward_receive(client, byte, 1, 0), "%s", tileward_error(client));
            tw_vec_clear(&bytes);
            assert_int_equal(tileward_get_status(client, 0).tick, number_of(message, "tick"));
            require_entities(client, json_object_get(message, "entities"));
            assert_int_equal(announced, json_array_size(json_object_get(message, "entities")));
            require_marches(client, json_object_get(message, "marches"));
            require_land(client, json_object_get(message, "land"));
            require_summaries(client, json_object_get(message, "summaries"));
            require_checksums(client->inner, message);
        }
        tileward_status status = tileward_get_status(client, 0);
        assert_true(status.joined && status.checks && !status.mismatches);
        assert_int_equal(status.roaming, !status.entity);
        tileward_destroy(client);
    }
    json_decref(cases);
}

/* For messages that have only 32-bit numbers, bools and such messages. */
static void *message_of(const ProtobufCMessageDescriptor *type, json_t *object, tw_arena *arena) {
    char *message = tw_wire_new(arena, type);
    for (size_t i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        json_t *value = json_object_get(object, field->name);
        if (json_is_object(value))
            *(void **)(message + field->offset) = message_of(field->descriptor, value, arena);
        else if (value)
            *(int32_t *)(message + field->offset) = (int32_t)number_of(object, field->name);
    }
    return message;
}

static tw_body body_of(json_t *vector, const char *key, tw_arena *arena) {
    tw_body body;
    assert_true(tw_ack_read_body(
        message_of(&tileward__ack__descriptor, json_object_get(vector, key), arena), &body));
    return body;
}

static tw_physics physics_of(json_t *vector, tw_arena *arena) {
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.reset = tw_wire_new(arena, &tileward__reset__descriptor);
    message.map =
        message_of(&tileward__map_info__descriptor, json_object_get(vector, "map"), arena);
    message.map->chunk_size = 1;
    tw_mirror mirror = {0};
    assert_true(tw_mirror_apply(&mirror, &message, NULL));
    tw_physics physics = mirror.physics;
    tw_mirror_clear(&mirror);
    return physics;
}

static void require_steps(json_t *vector, const tw_sheet *sheet, tw_arena *arena) {
    tw_physics physics = physics_of(vector, arena);
    tw_walls walls = tw_walls_of_sheet(sheet);
    tw_body body = body_of(vector, "body", arena), want = body_of(vector, "result", arena);
    json_t *step;
    size_t i;
    json_array_foreach (json_object_get(vector, "steps"), i, step) {
        const json_t *input = json_object_get(step, "input");
        if (input)
            tw_body_steer(
                &body, (tw_point){(int32_t)number_of(input, "x"), (int32_t)number_of(input, "y")});
        if (input && number_of(input, "jump")) tw_body_jump(&body, &physics);
        tw_body_step(&body, &physics, &walls);
        require_pair(step, "position", body.position);
    }
    assert_point(body.position, want.position.x, want.position.y);
    assert_point(body.leg, want.leg.x, want.leg.y);
    assert_int_equal(body.fall, want.fall);
    assert_int_equal(body.jump_ticks, want.jump_ticks);
}

TEST(each_step_gives_its_position) {
    json_t *cases = load("proto/vectors/movement.json"), *vector, *item;
    size_t i, j;
    json_array_foreach (cases, i, vector) {
        const json_t *walls = json_object_get(vector, "walls");
        tw_buffer palette = {0};
        TW_VEC(uint16_t) masks = {0};
        json_array_foreach (json_object_get(walls, "palette"), j, item)
            add_hex(&palette, json_string_value(item));
        json_array_foreach (json_object_get(walls, "masks"), j, item)
            tw_vec_push(&masks, (uint16_t)(TW_MASK_FIRST_PARTIAL + json_integer_value(item)));
        int32_t side = (int32_t)number_of(walls, "side");
        tw_arena arena = {0};
        require_steps(vector,
                      &(tw_sheet){{0, 0, side, side},
                                  masks.items,
                                  (tw_mask *)palette.items,
                                  (uint32_t)(palette.count / sizeof(tw_mask))},
                      &arena);
        tw_arena_clear(&arena);
        tw_vec_clear(&palette);
        tw_vec_clear(&masks);
    }
    json_decref(cases);
}

RUN_TESTS(cmocka_unit_test(each_message_gives_its_mirror),
          cmocka_unit_test(each_step_gives_its_position))
