/** What the API reports, as text, JSON, CSV, HTML and metrics. */
@NullMarked
package dev.stet.cli.view;

import org.jspecify.annotations.NullMarked;
