import * as data from "./data.mjs";
import * as files from "./files.mjs";
import * as formats from "./formats.mjs";
import * as loop from "./loop.mjs";
import { serve } from "./scenarios.mjs";
import { everyExportOfNodeExists } from "./surface.mjs";

serve({ ...data, ...files, ...formats, ...loop, everyExportOfNodeExists });
