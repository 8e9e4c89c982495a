package document

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// settingsRow lists what an application writes among its settings by itself, for one reason.
type settingsRow struct {
	// keys has the starts of keys, parted by white space. A * stands for any part of one step of a key,
	// a ␣ for a space, and "key=value" for a key only while it has that value.
	keys string
	// words has words, any of which makes noise of a key. The words of "lastCheck" and "last_check" are "last" and "check".
	words string
	// values is a regular expression for whole values.
	values string
	reason string
}

// browserNoise holds for both browsers. They keep hundreds of records beside the settings, and each version adds more,
// so these rows name kinds of record and not single keys.
var browserNoise = []settingsRow{
	{
		words:  "time timestamp date last expiration lifetime",
		values: `1[6-9]\d{8}(\d{3})?(\.\d+)?|13\d{9}(\d{6})?`,
		reason: "The time at which something last happened, counted from 1970 or from 1601.",
	},
	{
		words:  "id ids guid uuid uuids salt seed token checksum hash",
		values: `\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?`,
		reason: "An id that is drawn at random, or a checksum.",
	},
	{
		words:  "count counts counter times num total stats metrics impressions score usage",
		reason: "A counter of starts, visits or uses.",
	},
	{
		words:  "version schema migrated migration migrations migrate initialized cleanup cache cached pending",
		reason: "The browser notes which of its own upgrades and chores it has done.",
	},
	{
		words:  "seen shown viewed dismissed acknowledged ever interacted onboarding promo tour tip tips hint firstrun badge notice introduced accessed handled recent",
		keys:   "*has-used *hasUsed",
		reason: "The browser notes which hints it has shown, and which features were tried.",
	},
}

var firefoxNoise = []settingsRow{
	{
		keys: `app.normandy. app.update.background. nimbus. messaging-system. telemetry. toolkit.telemetry. datareporting.dau. datareporting.policy.dataSubmissionPolicy
			browser.laterrun. browser.region. browser.search.region browser.search.serpEventTelemetry browser.engagement. captchadetection. doh-rollout. idle.
			services.settings. services.sync.clients. services.sync.nextSync services.sync.declinedEngines services.sync.engine.*.available dom.push.
			browser.safebrowsing.provider. browser.contentblocking.cfr- browser.topsites.contile. browser.ipProtection.stateCache termsofuse. trailhead.
			browser.newtabpage.activity-stream.discoverystream. browser.newtabpage.activity-stream.telemetry. identity.fxaccounts.account. browser.aboutwelcome.entrypoint
			browser.ipProtection.added browser.newtabpage.activity-stream.improvesearch.topSiteSearchShortcuts.havePinned`,
		reason: "Experiments, telemetry and Mozilla's services keep their state here.",
	},
	{
		keys: `browser.startup.homepage_override. browser.bookmarks.addedImportButton browser.bookmarks.restore_default_bookmarks browser.shell.did
			browser.shell.mostRecent browser.sessionstore.upgradeBackup. browser.sessionstore.resume_session_once browser.rights. browser.policies.
			browser.pageActions. browser.download.viewableInternally. browser.urlbar.placeholderName browser.theme. toolkit.startup. toolkit.profiles.
			distribution. gecko. gfx.blacklist. gfx-shader-check. media.gmp media.hardware-video-decoding.failed sanity-test. storage.vacuum. places.database.
			extensions.blocklist. extensions.getAddons. extensions.pictureinpicture. extensions.signatureCheckpoint extensions.systemAddonSet
			extensions.quarantinedDomains.list extensions.webcompat. extensions.webextensions. dom.forms.autocomplete.formautofill privacy.purge_trackers.
			extensions.formautofill.*.supported browser.backup.errorCode browser.places.importBookmarksHTML media.decoder-doctor. places.frecency.
			places.semanticHistory.removeOnStartup signon.rustMirror. signon.reencryptionNeeded sidebar.installed.`,
		reason: "Firefox works these out from the machine, its add-ons or other settings, some at once and some when it is idle.",
	},
	{
		keys: `extensions.ui. browser.preferences. browser.aboutConfig.showWarning browser.download.panel. browser.download.save_converter_index browser.bookmarks.defaultLocation
			browser.bookmarks.editDialog. browser.firefox-view. browser.translations.panelShown browser.tabs.inTitlebar=2 accessibility.typeaheadfind.flashBar
			signon.management.page.sort sidebar.history.sortOption browser.tabs.firefox-view.
			devtools. findbar. sidebar.backupState print_printer print.printer_ print.more-settings. pref. privacy.sanitize.timeSpan privacy.clearHistory. privacy.cpd.`,
		reason: "A dialog, a panel or a page of the settings remembers how it was left.",
	},
	{
		keys: `browser.contentblocking.category=standard privacy.clearOnShutdown_v2.formdata=true sidebar.visibility=hide-sidebar
			extensions.activeThemeID=default-theme@mozilla.org browser.uiCustomization.state=none`,
		reason: "Firefox writes out these defaults at a start, or when their page of the settings is opened.",
	},
}

// firefoxSettings are chosen by the user, although a row above would take them for noise.
const firefoxSettings = `network.proxy. security.tls. dom.ipc.processCount browser.cache. browser.preferences.defaultPerformanceSettings
	privacy.clearOnShutdown*.cache extensions.activeThemeID datareporting.usage. nimbus.rollouts. toolkit.telemetry.enabled devtools.theme
	browser.link.force_default_user_context_id browser.startup.homepage= browser.download.dir`

// firefoxButtons are the starts of the names of the buttons that Firefox puts on its toolbar by itself, some when a feature is first used.
var firefoxButtons = strings.Fields(`back- forward- stop-reload- customizableui-special- vertical-spacer urlbar- downloads- fxa- unified-extensions-
	sidebar- ipprotection- reset-pbm- save-to-pocket- developer-`)

var chromiumNoise = []settingsRow{
	{
		keys:   "protection/",
		reason: "Chromium signs some settings against tampering, and signs them anew at each start.",
	},
	{
		keys: `in_product_help/ optimization_guide/ segmentation_platform/ sessions/ sync/ gcm/ gaia_cookie/ google/services/ invalidation/ domain_diversity/
			history_clusters/ password_manager/on_device_ profile/background_password_check/ safety_hub/ profile/safety_hub_ saved_tab_groups/ web_apps/ apps/ media/ ntp/ NewTabPage/
			zerosuggest/ omnibox/shown privacy_sandbox/first_party_sets_ privacy_sandbox/notices/ signin/avatar_ signin/allowed= safebrowsing/event_
			safebrowsing/scout_reporting_enabled_when_ safebrowsing/unhandled_ profile_network_context_service/ translate_ language_model_ commerce_
			user_experience_ uninstall_ ukm/ variations_ updateclient breadcrumbs/ legacy/ os_crypt/ performance_intervention/ subresource_filter/ network_time/ policy/`,
		reason: "Experiments, statistics and Google's services keep their state here.",
	},
	{
		keys:   "profile/content_settings/exceptions/*/*/setting/ profile/content_settings/permission_actions/",
		reason: "What Chromium learns of a site, such as how much it is used, is a record. What the user allows a site is a single number.",
	},
	{
		keys: `profile/exit_type profile/family_member_role profile/were_old_ profile/info_cache/ profile/profiles_order was/ browser/first_run_ browser/has_seen_ chrome_labs_activation_
			hardware_acceleration_mode_previous default_apps_install_state extensions/alerts/ extensions/install extensions/commands/
			extensions/settings/*/manifest/ extensions/settings/*/path extensions/settings/*/service_worker extensions/settings/*/*events extensions/settings/*/running`,
		reason: "Chromium works these out from the machine, its extensions or other settings.",
	},
	{
		keys: `browser/window_placement browser/app_window_placement/ browser/clear_data/ devtools/ side_panel/id_to_width bookmark_editor/ selectfile/ savefile/
			printing/print_preview_sticky_settings download_bubble/partial_view_impressions vertical_tabs/*collapsed_`,
		reason: "A window, a dialog or a panel remembers how it was left.",
	},
}

// chromiumSettings are chosen by the user, although a row above would take them for noise.
const chromiumSettings = `extensions/theme/ profile/content_settings/exceptions/*_with_options/*/setting/ profile/content_settings/exceptions/*_chooser_data/*/setting/
	translate_blocked_languages translate_allowlists translate_site_blocklist ntp/shortcust_visible ntp/custom_background user_experience_metrics/reporting_enabled
	optimization_guide/*_setting_state browser/hovercard/ performance_tuning/high_efficiency_mode/`

var vlcNoise = []settingsRow{
	{
		keys:   "*/*=any */sout-x264-preset=ultrafast */sout-x264-tune=film */freetype-font=DejaVu␣Sans */freetype-font=Noto␣Sans",
		reason: "A tab of the preferences that is merely opened saves what its lists show in place of an empty default, such as \"any\" module, or of a font that is not installed.",
	},
}

var gimpNoise = []settingsRow{
	{
		keys:   "config-version last- check-update-timestamp monitor-xresolution monitor-yresolution import-raw-plug-in",
		reason: "GIMP notes its version and its search for updates, and what it finds on the machine.",
	},
	{
		keys: `layer-new- layer-add-mask- layer-merge- channel-new- path-new- path-export- path-import- selection- image-resize- layer-resize- image-convert-
			fill-options stroke-options color-profile-path filter-tool-use-last-settings=no`,
		reason: "A dialog remembers how it was left.",
	},
}

// settingsNoise is a table of rows, made ready for look-ups.
type settingsNoise struct {
	keys, keysWithValues, exceptions, values *regexp.Regexp
	words                                    []string
}

// settingsNoiseOf joins lists of rows into a table, when it is first needed. exceptions is written as a row's keys are.
func settingsNoiseOf(exceptions string, lists ...[]settingsRow) func() *settingsNoise {
	return sync.OnceValue(func() *settingsNoise {
		n := &settingsNoise{exceptions: keyPattern(strings.Fields(exceptions))}
		var keys, keysWithValues, values []string
		for _, row := range slices.Concat(lists...) {
			for key := range strings.FieldsSeq(row.keys) {
				if _, value, _ := strings.Cut(key, "="); value != "" {
					keysWithValues = append(keysWithValues, key+"\n")
				} else {
					keys = append(keys, key)
				}
			}
			n.words = append(n.words, strings.Fields(row.words)...)
			if row.values != "" {
				values = append(values, `(?:`+row.values+`)\z`)
			}
		}
		n.keys, n.keysWithValues, n.values = keyPattern(keys), keyPattern(keysWithValues), startsWithAny(values)
		return n
	})
}

func keyPattern(keys []string) *regexp.Regexp {
	sources := make([]string, len(keys))
	for i, key := range keys {
		sources[i] = "/" + strings.NewReplacer(`\*`, `[^/]*`, "␣", " ").Replace(regexp.QuoteMeta(key))
	}
	return startsWithAny(sources)
}

func startsWithAny(sources []string) *regexp.Regexp {
	const nothing = `[^\s\S]`
	return regexp.MustCompile(`\A(?:` + strings.Join(append(sources, nothing), "|") + `)`)
}

var keyWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`) })

// covers reports whether a key, which is named as its node is, is noise while it has this value.
func (n *settingsNoise) covers(key, value string) bool {
	assignment := key + "=" + value + "\n"
	switch {
	case n.keysWithValues.MatchString(assignment):
		return true
	case n.exceptions.MatchString(assignment):
		return false
	case n.keys.MatchString(assignment) || n.values.MatchString(value):
		return true
	}
	for step := range strings.SplitSeq(key, "/") {
		// The words in a site's name say nothing of what is kept about the site.
		isSite := strings.ContainsAny(step, ":,")
		if !isSite && slices.ContainsFunc(keyWord().FindAllString(step, -1), func(word string) bool { return slices.Contains(n.words, strings.ToLower(word)) }) {
			return true
		}
	}
	return false
}

var (
	noiseOfFirefox  = settingsNoiseOf(firefoxSettings, browserNoise, firefoxNoise)
	noiseOfChromium = settingsNoiseOf(chromiumSettings, browserNoise, chromiumNoise)
	noiseOfVLC      = settingsNoiseOf("", vlcNoise)
	noiseOfGIMP     = settingsNoiseOf("", gimpNoise)
)
