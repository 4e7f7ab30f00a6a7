#include "map/tiled/document.h"

#include "map/tiled/xml.h"

tw_status tw_document_read(const char *path, tw_document *document, tw_node **root, tw_error *err) {
    return tw_xml_read(path, document, root, err);
}
