// Command fs is the bundled plugin for the user's files. Its tools and their
// arguments are those of @modelcontextprotocol/server-filesystem, plus line
// ranges, search_content and delete. It makes no access checks: mcprun's file gate does.
package main

import (
	"context"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

func init() {
	addReader("read_text_file", readTextFile,
		"Reads a text file, whole or by lines. Use it when you need one file's contents; give head, tail or a line range for part of a long one.")
	addReader("read_media_file", readMediaFile,
		"Reads an image, a sound or another binary file, with its MIME type. Use it when a file is not text.")
	addReader("read_multiple_files", readMultipleFiles,
		"Reads several text files at once; one that fails does not stop the rest. Use it when you need to compare or summarise files.")
	addReader("list_directory", listDirectory,
		"Lists a folder, marking each name [FILE] or [DIR]. Use it when you need to see what one folder holds.")
	addReader("list_directory_with_sizes", listDirectoryWithSizes,
		"Lists a folder with the size of each file and a total. Use it when sizes matter.")
	addReader("directory_tree", directoryTree,
		"Returns all that is under a folder as a JSON tree, without what git ignores. Use it when you need an overview of a project.")
	addReader("search_files", searchFiles,
		"Finds files and folders by a glob on their path, without what git ignores. Use it when you know part of a name; use search_content for text inside files.")
	addReader("search_content", searchContent,
		"Searches the text of all files under a folder for a regular expression, and gives the exact number of occurrences first. Use it when you need to find or count text, instead of reading each file.")
	addReader("get_file_info", getFileInfo,
		"Gets the size, times, type and permissions of a file or folder. Use it when you need facts about a file but not its contents.")
	addReader("list_allowed_directories", listAllowedDirectories,
		"Lists the folders and files that the user granted. Use it when you do not yet know where you may look.")

	addWriter("write_file", writeFile, true,
		"Creates a file, or replaces all of its contents, in one step. Use it when the file is new or changes entirely; use edit_file to change a part.")
	addWriter("edit_file", editFile, false,
		"Replaces pieces of text in a file, all or none, and returns a diff. Use it when part of a file has to change; dryRun shows the diff without writing.")
	addWriter("create_directory", createDirectory, true,
		"Creates a folder and any missing parents; one that exists is left as it is. Use it when a new file needs a folder.")
	addWriter("move_file", moveFile, false,
		"Moves or renames a file or folder, and never replaces an existing one. Use it when something needs another name or place.")
	addWriter("delete", deletePath, true,
		"Deletes a file, a link or a folder; a folder that holds anything needs recursive. Use it when something is no longer needed.")

	mcprun.AddTemplate(mcprun.Template{
		URITemplate: "file://{+path}",
		Name:        "file",
		Description: "A granted file, by its absolute path.",
		List:        listResources,
		Complete:    completePath,
	}, readResource)
}

func main() {}

func addReader[In, Out any](name string, run func(context.Context, In) (Out, error), description string) {
	mcprun.AddTool(mcprun.Tool{Name: name, Description: description, Risk: mcprun.RiskRead}, run)
}

func addWriter[In any](name string, run func(context.Context, In) (string, error), idempotent bool, description string) {
	mcprun.AddTool(mcprun.Tool{
		Name: name, Description: description, Risk: mcprun.RiskWrite, WritesFiles: true, Idempotent: idempotent,
	}, run)
}
