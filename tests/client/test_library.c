/* The installed interface, as an admin, against a world in the same thread. */
#include "c/include/tileward.h"
#include "net/request.h"
#include "support/stage.h"
#include "support/test.h"

typedef struct {
    test_stage *stage;
    test_seat *seat; /* Its own client only looks on. */
    tileward_client *client;
    tileward_result result;
    uint32_t first_gid;
} session;

static void on_result(void *context, const tileward_result *result) {
    session *self = context;
    self->result = *result;
    if (result->gid_count) self->first_gid = result->gids[0];
}

static bool take_request(void *context, tw_bytes bytes) {
    const test_seat *seat = context;
    Tileward__ClientMessage *message =
        tileward__client_message__unpack(NULL, bytes.size, bytes.data);
    require(message, "the client sent nonsense");
    tw_event event = {0};
    if (tw_request_is_for_game(message)) assert_ok(tw_request_read(message, &event, &err));
    if (event.kind == TW_EVENT_INPUT) tw_avatar_input(seat->world, seat->avatar, event.input);
    if (event.kind == TW_EVENT_STROKE) tw_brush_stroke(seat->world, seat->avatar, &event.stroke);
    if (event.kind == TW_EVENT_CAMERA)
        tw_camera_aim(seat->world, seat->avatar, event.camera.sequence,
                      event.camera.free ? &event.camera.goal : NULL);
    tileward__client_message__free_unpacked(message, NULL);
    return true;
}

static tileward_status step(session *self, int count) {
    while (count--) {
        size_t size;
        const void *output = tileward_output(self->client, &size);
        tw_splitter_feed(&(tw_splitter){0}, (tw_bytes){output, size}, size, take_request,
                         self->seat);
        tileward_sent(self->client, size);
        tw_avatar_request_check(self->seat->avatar);
        stage_step(self->stage);
        const tw_buffer *frame = &self->seat->frame;
        assert_true(tileward_receive(self->client, frame->items, frame->count, 0));
    }
    tileward_status status = tileward_get_status(self->client, 0);
    assert_true(status.checks && !status.mismatches);
    return status;
}

static int open_session(void **state) {
    session *self = *state = tw_alloc(1, sizeof *self);
    self->stage = stage_open();
    self->seat = stage_join(self->stage, 0, 0);
    self->seat->avatar->rights = tw_role_rights(TW_ROLE_ADMIN);
    assert_ok(
        tw_entity_teleport(self->stage->world, stage_body(self->seat), test_centre(3, 3), &err));
    self->client = tileward_create(&(tileward_config){.context = self, .on_result = on_result}, 0);
    step(self, 1);
    return 0;
}

static int close_session(void **state) {
    session *self = *state;
    tileward_destroy(self->client);
    stage_destroy(self->stage);
    free(self);
    return 0;
}

TEST(a_painted_wall_is_seen_and_predicted) {
    session *self = *state;
    tileward_client *client = self->client;
    tileward_layer layer;
    tileward_map map;
    require(tileward_get_map(client, &map) && tileward_get_layer(client, WALL_LAYER, &layer),
            "no map");
    assert_int_equal(map.cells.width, 64);
    assert_string_equal(tileward_canvas(client, WALL_LAYER), layer.name);
    assert_null(tileward_canvas(client, 99));
    tileward_tileset tileset;
    assert_true(tileward_get_tileset(client, 0, &tileset) && tileset.first_gid == 1);
    assert_false(tileward_get_tileset(client, 1, &tileset));

    tileward_point cell = {5, 3}, centre = tileward_cell_centre(client, cell);
    assert_int_equal(tileward_cell_at(client, centre).x, cell.x);
    assert_false(tileward_is_solid(client, centre));
    tileward_paint(client, WALL_LAYER, (tileward_area){5, 2, 1, 3}, WALL_GID, 0);
    uint32_t pick = tileward_pick(client, WALL_LAYER, (tileward_area){5, 4, 2, 1}, 0);
    tileward_status status = step(self, 1);
    assert_true(self->result.sequence == pick && self->result.gid_count == 2);
    assert_int_equal(self->first_gid, WALL_GID);
    assert_int_equal(tileward_tile(client, WALL_LAYER, cell), WALL_GID);
    assert_true(tileward_is_solid(client, centre));

    tileward_point predicted;
    tileward_steer(client, (tileward_point){127, 0}, false, 0);
    assert_true(tileward_predict(client, status.entity, status.tick + 20, &predicted));
    assert_int_equal(predicted.x, 5 * TW_TILE_UNITS - TEST_BODY / 2);
    step(self, 20);
    assert_point(stage_body(self->seat)->body.position, predicted.x, predicted.y);
}

TEST(the_mirror_stays_right_while_camera_and_body_go_their_own_ways) {
    session *self = *state;
    tw_random random = {7};
    int out_of_sight = 0;
    for (int round = 0; round < 60; round++) {
        tw_point heading = test_random_heading(&random);
        tileward_steer(self->client, (tileward_point){heading.x, heading.y}, false, 0);
        tileward_camera camera = {
            {tw_random_between(&random, -2000, 20000), tw_random_between(&random, -2000, 20000)}};
        bool roams = tw_random_below(&random, 4);
        tileward_look(self->client, roams ? &camera : NULL, 0);
        tileward_status status = step(self, tw_random_between(&random, 1, 20));
        const tw_camera *real = &self->seat->avatar->camera;
        assert_int_equal(status.roaming, real->aimed ? real->free : roams);
        if (status.roaming && !self->seat->avatar->view_is_stale)
            assert_point(real->at, status.camera.at.x, status.camera.at.y);
        tileward_entity own;
        bool in_sight = tileward_get_entity(self->client, status.entity, &own);
        assert_true(in_sight || roams);
        out_of_sight += !in_sight;
    }
    assert_true(out_of_sight > 5);
}

TEST(a_heading_holds_through_a_teleport) {
    session *self = *state;
    tw_point start = test_centre(3, 9);
    tileward_steer(self->client, (tileward_point){127, 0}, false, 0);
    step(self, 2);
    assert_ok(tw_entity_teleport(self->stage->world, stage_body(self->seat), start, &err));
    step(self, 5);
    assert_true(stage_body(self->seat)->body.position.x > start.x);
}

static bool keep_message(void *kept, tw_bytes bytes) {
    *(tw_bytes *)kept = bytes;
    return true;
}

/* The last message in the output, all of which is then as if sent. */
static const Tileward__ClientMessage *last_sent(tileward_client *client, tw_arena *arena) {
    tw_bytes all, last = {0};
    all.data = tileward_output(client, &all.size);
    tw_splitter_feed(&(tw_splitter){0}, all, all.size, keep_message, &last);
    const Tileward__ClientMessage *message =
        tw_wire_unpack(&tileward__client_message__descriptor, last, arena, 4096);
    require(last.size && message, "the client sent no message");
    tileward_sent(client, all.size);
    return message;
}

TEST(each_request_is_sent_as_it_was_given) {
    tileward_client *client = ((session *)*state)->client;
    tw_arena arena = {0};

    uint32_t sequence = tileward_go(client, (tileward_point){700, 900}, 0);
    const Tileward__Input *input = last_sent(client, &arena)->input;
    assert_true(input->sequence == sequence && input->destination->x == 700 &&
                input->destination->y == 900);

    sequence = tileward_act(client, "slash", 0, (tileward_point){5, -6}, 7, 0);
    const Tileward__Action *action = last_sent(client, &arena)->action;
    assert_true(action->sequence == sequence && action->aim->x == 5 && action->aim->y == -6 &&
                action->seen_tick == 7);
    assert_string_equal(action->name, "slash");

    sequence = tileward_say(client, TILEWARD_GUILD, "hello", 0);
    const Tileward__Say *say = last_sent(client, &arena)->say;
    assert_true(say->sequence == sequence && say->scope == TILEWARD__SCOPE__SCOPE_GUILD);
    assert_string_equal(say->text, "hello");

    sequence = tileward_command(client, &(tileward_order){8, TILEWARD_MARCH, {2, 3}, 0, "raid"}, 0);
    const Tileward__Order *order = last_sent(client, &arena)->order;
    assert_true(order->sequence == sequence && order->entity == 8 &&
                order->command == TILEWARD__COMMAND__COMMAND_MARCH && order->cell->x == 2 &&
                order->cell->y == 3);
    assert_string_equal(order->purpose, "raid");

    sequence = tileward_send(client, "buy", "[1]", 0);
    const Tileward__Custom *custom = last_sent(client, &arena)->custom;
    assert_int_equal(custom->sequence, sequence);
    assert_string_equal(custom->name, "buy");
    assert_string_equal(custom->json, "[1]");

    tileward_request_check(client, 0);
    assert_int_equal(last_sent(client, &arena)->request, TILEWARD__REQUEST__REQUEST_CHECKSUM);
    tileward_request_figures(client, 0);
    assert_int_equal(last_sent(client, &arena)->request, TILEWARD__REQUEST__REQUEST_FIGURES);
    tileward_leave(client, 0);
    assert_int_equal(last_sent(client, &arena)->request, TILEWARD__REQUEST__REQUEST_LEAVE);
    tw_arena_clear(&arena);
}

TEST(a_failure_is_explained_and_final) {
    tileward_client *client = ((session *)*state)->client;
    assert_false(tileward_receive(client, "\1\377", 2, 0));
    assert_non_null(strstr(tileward_error(client), "not a ServerMessage"));
    assert_false(tileward_receive(client, "", 1, 0));
}

#define IN_SESSION(test) cmocka_unit_test_setup_teardown(test, open_session, close_session)

RUN_TESTS(IN_SESSION(a_painted_wall_is_seen_and_predicted),
          IN_SESSION(the_mirror_stays_right_while_camera_and_body_go_their_own_ways),
          IN_SESSION(a_heading_holds_through_a_teleport),
          IN_SESSION(each_request_is_sent_as_it_was_given),
          IN_SESSION(a_failure_is_explained_and_final))
