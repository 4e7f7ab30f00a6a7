#include "map/tiled/project.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "map/tiled/document.h"
#include "map/tiled/folder.h"

enum { MAX_PROJECT_BYTES = 16 << 20 };

/* The nearest project file, or NULL. */
static const char *find_project(tw_map *map, tw_arena *arena) {
    const char *found = NULL;
    char *holder = tw_path_absolute(arena, map->path);
    for (char *slash; !found && (slash = strrchr(holder, '/')); *slash = '\0') {
        tw_name_list names = tw_folder_names(arena, holder);
        TW_EACH (name, &names) {
            if (!tw_path_ends_with(*name, ".tiled-project")) continue;
            const char *path = tw_file_resolve(arena, holder, *name);
            if (found)
                tw_map_warn(map, (tw_place){path, 0}, "is ignored: classes come from %s", found);
            else
                found = path;
        }
        tw_vec_clear(&names);
    }
    return found;
}

/* Takes `members` and `uses`, either of which may be NULL. */
static void define(json_t *classes, const char *file, const char *name, json_t *members,
                   json_t *uses) {
    if (!name) name = "";
    if (!json_object_get(classes, name)) json_object_set_new(classes, name, json_array());
    json_array_append_new(json_object_get(classes, name),
                          json_pack("{so so* so*}", "file", json_string_nocheck(file), "members",
                                    members, "useAs", uses));
}

static void define_each(json_t *classes, const char *file, json_t *list, const char *members_key) {
    size_t index;
    json_t *type;
    json_array_foreach (list, index, type) {
        json_t *members = json_object_get(type, members_key);
        if (!members) continue; /* An enum. */
        define(classes, file, json_string_value(json_object_get(type, "name")),
               json_incref(members), json_incref(json_object_get(type, "useAs")));
    }
}

/* Before 1.9, the classes of objects were "object types", in a file that the project names. */
static tw_status read_object_types(const char *path, json_t *classes, tw_error *err) {
    if (tw_path_ends_with(path, ".json")) {
        json_t *types;
        TW_TRY(tw_json_read(path, MAX_PROJECT_BYTES, 0, &types, err));
        define_each(classes, path, types, "properties");
        json_decref(types);
        return TW_OK;
    }
    tw_document document = {0};
    tw_tiled_node *root = NULL;
    tw_status status = tw_document_read(path, &document, &root, err);
    TW_EACH_CHILD (type, status == TW_OK ? root : NULL, "objecttype") {
        json_t *members = json_array();
        TW_EACH_CHILD (node, type, "property")
            json_array_append_new(
                members, json_pack("{ss ss ss ss}", "name", tw_tiled_node_text(node, "name", ""),
                                   "type", tw_tiled_node_text(node, "type", "string"),
                                   "propertyType", tw_tiled_node_text(node, "propertytype", ""),
                                   "value", tw_tiled_node_text(node, "default", "")));
        define(classes, path, tw_tiled_node_text(type, "name", ""), members, NULL);
    }
    tw_document_clear(&document);
    return status;
}

static tw_status read_project(tw_map *map, const char *path, tw_arena *arena, json_t **out,
                              tw_error *err) {
    json_t *project;
    TW_TRY(tw_json_read(path, MAX_PROJECT_BYTES, 0, &project, err));
    json_t *classes = json_object();
    define_each(classes, path, json_object_get(project, "propertyTypes"), "members");
    const char *types = json_string_value(json_object_get(project, "objectTypesFile"));
    /* Projects go on naming this file long after it is gone, and Tiled does not mind. */
    if (types && *types &&
        read_object_types(tw_file_resolve(arena, path, types), classes, err) != TW_OK)
        tw_map_warn(map, (tw_place){path, 0}, "object types are left out: %s", err->message);
    json_decref(project);
    *out = classes;
    return TW_OK;
}

tw_status tw_project_read_classes(tw_map *map, json_t **out, tw_error *err) {
    tw_arena arena = {0};
    const char *path = find_project(map, &arena);
    tw_status status = path ? read_project(map, path, &arena, out, err) : TW_OK;
    tw_arena_clear(&arena);
    return status;
}
