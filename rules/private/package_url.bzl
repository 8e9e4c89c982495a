"""Not implemented yet: `package_url`."""

visibility("//rules/...")

package_url = None
