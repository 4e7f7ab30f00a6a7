#include "map/tiled/document.h"

#include "base/file.h"
#include "map/tiled/json.h"
#include "map/tiled/xml.h"

/* Looks past spaces and what byte order marks and UTF-16 add to them, then rewinds. */
static bool holds_json(FILE *file) {
    int letter = 0;
    for (int i = 0; i < 1 << 16 && letter != EOF && (letter <= ' ' || letter >= 0x80); i++)
        letter = getc(file);
    fseek(file, 0, SEEK_SET);
    return letter == '{' || letter == '[';
}

tw_status tw_document_read(const char *path, tw_document *document, tw_tiled_node **root,
                           tw_error *err) {
    FILE *file;
    TW_TRY(tw_file_open(path, &file, err));
    bool is_json = holds_json(file);
    if (document->file_count++ == 0) document->is_json = is_json;
    path = tw_arena_strdup(&document->arena, path);
    tw_status status =
        (is_json ? tw_tiled_json_read : tw_xml_read)(file, path, document, root, err);
    fclose(file);
    return status;
}
