package document

var (
	xlsxTable     = noiseOf(officeNoise, xlsxNoise, xlsxDefaults, chartDrawingNoise)
	chartTable    = noiseOf(officeNoise, chartNoise, chartDrawingNoise)
	odsTable      = noiseOf(odfNoise, odsNoise, odsDefaults)
	gnumericTable = noiseOf(gnumericNoise)
)

var xlsxNoise = []noiseRow{
	{"fileVersion revisionPtr absPath ArchID calcFeatures extCalcPr calcPr@calcId workbookPr@defaultThemeVersion,checkCompatibility,chartTrackingRefBase,dateCompatibility,filterPrivacy,showInkAnnotation,autoCompressPictures @PreserveAttributes",
		"They say which program saved the file, and where and how."},
	{"@uid sheet@sheetId sheetPr@codeName workbookPr@codeName table@id,name tableColumn@id cfRule@id,priority ext/id cNvPr@id,name shapelayout shapetype shape@id,spid oleObject@shapeId control@shapeId",
		"These are ids and names that an application makes up. Rules count in the order of their priorities."},
	{"bookViews selection pane@topLeftCell,activePane sheetView@tabSelected,workbookViewId,topLeftCell,view,zoomScale,zoomScaleNormal,zoomScalePageLayoutView,zoomScaleSheetLayoutView,zoomToFit PLV",
		"This is the window, the cursor and the zoom."},
	{"dimension @count,uniqueCount,manualBreakCount row@spans,dyDescent,thickTop,thickBot,collapsed col@collapsed sheetFormatPr@outlineLevelRow,outlineLevelCol,dyDescent,thickTop,thickBottom sheetPr@filterMode hyperlink@display brk@max,min",
		"They count or repeat what the cells say."},
	{"part:calcChain calcPr@fullCalcOnLoad,concurrentCalc sheetCalcPr f@ca,aca", "They say when to compute, and not what."},
	{"row@ht col@width,bestFit sheetFormatPr@defaultRowHeight,defaultColWidth,baseColWidth,customHeight",
		"Applications fit sizes to the content. A size that somebody set, or that shuts its cells, is read."},
	{"workbookPr@date1904", "It counts through the dates, which are all given in one system."},
	{"part:theme cellStyleXfs cellStyles xf@xfId,applyFont,applyFill,applyBorder,applyAlignment,applyProtection,applyNumberFormat tableStyles@defaultTableStyle,defaultPivotStyle slicerStyles timelineStyles mruColors",
		"A cell's format is stored in full, and counts by how it looks. Styles and themes are only what the menus offer."},
	{"font/family font/charset font/scheme rPr/family rPr/charset rPr/scheme color@auto fgColor@auto bgColor@auto phoneticPr", "They are hints for a font that is missing, or that only phonetic guides use."},
	{"xf@quotePrefix,pivotButton dataValidation@showInputMessage ignoredErrors sortState dataConsolidate", "They remember how something was typed, sorted or warned of."},
	{"@hashValue,saltValue,workbookHashValue,workbookSaltValue", "A password is salted afresh each time that it is set. That there is one counts."},
	{"pageSetup@horizontalDpi,verticalDpi,copies,usePrinterDefaults,r:id printOptions@gridLinesSet pageMargins@header,footer", "These are the printer's, or place a header that counts with its margin if there is one."},
	{"headers@guid,lastGuid header@guid,dateTime,userName part:usernames", "These say when and by whom a tracked change was made. The change counts."},
	{"authors comment@authorId,shapeId comment/commentPr text/r part:vmlDrawing", "A comment's author is the user, and its box and font are the application's. Its text counts, and whether it is shown."},
	{`part:pivotCacheRecords pivotCaches sharedItems cacheField@name,numFmtId rowItems colItems location@* item@x,t pivotField@numFmtId,axis,dataField dataField@name,numFmtId pageField@hier pivotCacheDefinition@*
		pivotTableDefinition@name,cacheId,createdVersion,updatedVersion,minRefreshableVersion,dataCaption,applyNumberFormats,applyBorderFormats,applyFontFormats,applyPatternFormats,applyAlignmentFormats,applyWidthHeightFormats,useAutoFormatting,itemPrintTitles,indent,outline,outlineData,compact,compactData pivotTableStyleInfo`,
		"A pivot's cache and layout are worked out from its source and its fields, and count through the cells that it fills."},
	{"twoCellAnchor@editAs twoCellAnchor/to xfrm/off xfrm/ext", "Applications anchor a thing as they like, and state its place twice. Its place and size are read."},
	{"cNvPicPr cNvSpPr cNvGraphicFramePr blip@cstate useLocalDpi", "They are hints for an editor."},
}

var xlsxDefaults = []noiseRow{
	{`workbookPr? workbookPr@backupFile=0 workbookPr@showObjects=all workbookProtection? workbookProtection@lockStructure,lockWindows,lockRevision=0 definedNames? definedName@function,hidden,vbProcedure=0 sheet@state=visible sheet@state=hidden
		calcPr? calcPr@iterateCount=100 calcPr@refMode=A1 calcPr@iterate=0 calcPr@iterateDelta=0.001 calcPr@iterateDelta=0.0001 calcPr@calcMode=auto AlternateContent? Choice?`,
		"These are the defaults of a workbook. That a sheet is hidden is read."},
	{`sheetPr? outlinePr? outlinePr@summaryBelow,summaryRight=1 sheetData? sheetFormatPr@zeroHeight=0 sheetView@showFormulas,rightToLeft,windowProtection=0 sheetView@showRowColHeaders,showZeros,showOutlineSymbols,defaultGridColor=1 sheetView@colorId=64
		cols? mergeCells? hyperlinks? tableParts? dataValidations? rowBreaks? colBreaks? brk@man=1 f@t=normal`,
		"These are the defaults of a sheet."},
	{"printOptions? printOptions@headings,gridLines,horizontalCentered,verticalCentered=0 pageSetup@pageOrder=downThenOver pageSetup@blackAndWhite,draft,useFirstPageNumber=0 pageSetup@firstPageNumber=1 pageSetup@firstPageNumber=0 pageSetup@cellComments=none headerFooter@alignWithMargins,scaleWithDoc=1 pageMargins@left,right=0.75 pageMargins@top,bottom=1",
		"These are the defaults of printing."},
	{`protection@hidden=0 alignment@relativeIndent,justifyLastLine,readingOrder=0 border@diagonalUp,diagonalDown=0 border@outline=1 diagonal? vertical? horizontal? outline@val=0 shadow@val=0 condense@val=0 extend@val=0
		colors? tableStyles? patternFill? fill? alignment? protection? alignment@horizontal=general alignment@vertical=bottom alignment@textRotation,wrapText,indent,shrinkToFit=0 protection@locked=1`,
		"These are the defaults of a format."},
	{"sheetProtection@objects,scenarios,selectLockedCells,selectUnlockedCells=0 sheetProtection@formatCells,formatColumns,formatRows,insertColumns,insertRows,insertHyperlinks,deleteColumns,deleteRows,sort,autoFilter,pivotTables=1",
		"These are the defaults of protection."},
	{`cfRule@aboveAverage,equalAverage,bottom,percent,stopIfTrue=0 cfRule@text= cfvo@gte=1 dataBar@showValue=1 dataBar@minLength=10 dataBar@maxLength=90 iconSet@showValue=1 iconSet@reverse=0 dataValidation@showDropDown=0
		table@headerRowCount=1 table@totalsRowCount,totalsRowShown=0 customFilters@and=0`,
		"These are the defaults of rules, filters and tables."},
	{"cacheSource@type=worksheet pivotField? pivotField@showAll=0 pivotField@compact,outline,subtotalTop,defaultSubtotal dataField@baseField,baseItem=0", "These are the defaults of a pivot, or show in its cells."},
	{"clientData? @macro,textlink,descr= graphicData@uri xfrm? spPr@bwMode=auto stretch? fillRect? srcRect? nvPicPr? nvSpPr? nvGraphicFramePr? cNvPr? pic? spPr?", "These are the defaults of a drawing."},
}

// chartDrawingNoise holds for the shapes and texts on a sheet and in a chart.
var chartDrawingNoise = []noiseRow{
	{"@lang,altLang,dirty,err,smtClean,kern endParaRPr latin@pitchFamily,charset,panose ea cs", "They are for the spelling checker, for text not yet typed, or for fonts that are missing."},
	{"@spc=-1 @spc,baseline=0 @strike=noStrike @cap=none @rtl,rtlCol=0 lstStyle? bodyPr? pPr? rPr? defRPr? p? avLst? effectLst? round? noAutofit? lnSpc? spcPct@val=100000 miter ln@cap=flat ln@cmpd=sng ln@algn=ctr uFillTx? uFill",
		"These are the defaults of texts and lines, as the applications write them out."},
}

var chartNoise = []noiseRow{
	{"axId crossAx uniqueId ser/idx ser/order axPos", "These are ids, or follow from the order of the series and axes."},
	{"part:package externalData numCache strCache multiLvlStrCache chartSpace/date1904", "They are copies of the values, which count in the cells or in the chart itself."},
	{"part:chartStyle part:chartColorStyle chartSpace/AlternateContent chartSpace/style chartSpace/lang printSettings pivotFmts", "They are what the menus offer, or serve a chart that is printed alone."},
	{"bodyPr@wrap,vert,anchor,anchorCtr,vertOverflow,horzOverflow,spcFirstLastPara,lIns,rIns,tIns,bIns spAutoFit showLeaderLines showDLblsOverMax dataDisplayOptions16", "A chart lays out its texts by itself."},
	{"roundedCorners varyColors invertIfNegative", "Applications disagree on what leaving these out means, and write out the colours that follow."},
	{`layout? overlay@val=0 spPr? txPr? crosses@val=autoZero crossBetween auto lblAlgn@val=ctr lblOffset@val=100 noMultiLvlLbl@val=0 logBase@val=10 firstSliceAng@val=0 explosion@val=0 bubble3D@val=0 lineChart/marker lineChart/smooth scatterStyle
		separator=␣ separator=;␣ forward@val=0 backward@val=0 dispRSqr@val=0 dispEq@val=0 noEndCap@val=0 shape@val=box holeSize@val=50`,
		"These are the defaults of a chart, or are repeated by its series."},
}

var odsNoise = []noiseRow{
	{"config-item[name] config-item-set[name] config-item-map-named[name] user-defined[name] @type=boolean @type=short @type=int @type=string ooo:view-settings ShowGrid ScriptConfiguration PrinterName PrinterSetup PrinterPaperFromSetup SyntaxStringRef AppVersion",
		"These are the window, the cursor, the printer and the program. Frozen panes and grid lines are read from among them."},
	{"@name,display-name,volatile,id,z-index,text-style-name,mime-type @buttons,application-data", "These are names and numbers that an application makes up."},
	{"table-cell@currency,calcext:value-type covered-table-cell@currency style/map table-row-group@display table-column-group@display object@notify-on-update-of-ranges plot-area@cell-range-address,data-source-has-labels chart@width,height,href coordinate-region equation handle enhanced-geometry@text-areas,glue-points",
		"They repeat what cells, series and frames say."},
	{"@font-name,font-name-asian,font-name-complex,font-family-generic,font-family-generic-asian,font-family-generic-complex,font-pitch,font-pitch-asian,font-pitch-complex,font-charset,font-charset-asian,font-charset-complex,font-style-name",
		"They are hints for a font that is missing. Its family is read."},
	{"@font-family-asian,font-family-complex,font-size-asian,font-size-complex,font-weight-asian,font-weight-complex,font-style-asian,font-style-complex", "The commands that set a font set it for all scripts, but not all of them write that out."},
	{"text-properties@language,country,language-asian,country-asian,language-complex,country-complex", "They are for the spelling checker, and follow the user's locale."},
	{"@theme-color,color-lum-mod,color-lum-off,fill-theme-color,fill-color-lum-mod,fill-color-lum-off", "They say where a colour came from. The colour is read."},
	{"database-range/sort database-range@contains-header,orientation,on-update-keep-styles,on-update-keep-size,has-persistent-data", "They remember how cells were last sorted."},
	{"table-column-properties@column-width table-row-properties@row-height", "LibreOffice fits sizes to the content. A size that somebody set, or that shuts its cells, is read."},
	{"annotation", "A comment's author is the user, and its box and font are the application's. Its text counts, and whether it is shown."},
	{"@protection-key", "A password may be salted afresh each time that it is set. That there is one counts."},
	{"data-pilot-field@used-hierarchy,function data-pilot-level", "A pivot's layout counts through the cells that it fills."},
}

var odsDefaults = []noiseRow{
	{`forms? forms@automatic-focus,apply-design-mode=0 named-expressions? content-validations? conditional-formats? database-ranges? data-pilot-tables? shapes? table-columns? table-rows? p? span? frame/image? content-validation@display-list=unsorted
		region-left? region-center? region-right? settings? ooo:configuration-settings? map?`,
		"These hold nothing, or say what goes without saying."},
	{`table-cell-properties@rotation-align,diagonal-bl-tr,diagonal-tl-br,shadow,cell-protect=none table-cell-properties@cell-protect=protected table-cell-properties@print-content=1 table-cell-properties@repeat-content=0
		table-cell-properties@direction=ltr table-cell-properties@vertical-justify,glyph-orientation-vertical=auto table-cell-properties@padding=2.0pt table-cell-properties@padding=1.0pt table-cell-properties@decimal-places=2`,
		"These are the defaults of a cell. Whether it is locked is read."},
	{"paragraph-properties@tab-stop-distance @text-justify=auto @writing-mode=page @writing-mode=lr-tb @hyphenate=0 tab-stops", "These are the defaults of a paragraph, or follow the user's locale."},
	{`@text-outline=0 @text-shadow,text-emphasize,font-relief,text-overline-style,text-transform=none @font-variant,letter-spacing=normal @text-underline-width=auto @text-underline-color,text-overline-color=font-color
		@text-underline-mode,text-overline-mode,text-line-through-mode=continuous @opacity=100% text-properties@background-color=transparent @letter-kerning=1 text-properties@font-size=18.0pt`,
		"These are the defaults of text."},
}

var gnumericNoise = []noiseRow{
	{"property[name] GogObject[role] Version Workbook@schemaLocation Calculation@FloatRadix,FloatDigits", "They say which program saved the file."},
	{"meta/creator meta/date creation-date initial-creator generator editing-cycles editing-duration document-meta? document-meta@version meta?", "A save sets these from the clock and the user."},
	{"Geometry UIData Selections Zoom SheetLayout@TopLeft FreezePanes@FrozenTopLeft", "This is the window, the cursor and the zoom."},
	{"SheetNameIndex MaxCol MaxRow ColInfo@Collapsed,MarginA,MarginB RowInfo@Collapsed,MarginA,MarginB height-pts width-pts", "They count or repeat what the cells and the anchors say."},
	{"ColInfo@Unit RowInfo@Unit @DefaultSizePts", "Gnumeric fits sizes to the content. A size that somebody set, or that shuts its cells, is read."},
	{"Style@Back,PatternColor GOImage@*", "These colours are read where a fill shows them, and a picture counts by its bytes."},
	{"Name/position @PrefUnit CellComment@Author,ObjectOffset,Direction,TextFormat", "They remember where the cursor was and who the user is."},
	{"SheetObjectGraph@Name SheetObjectImage@Name Content@name,size-bytes", "These are names that Gnumeric makes up."},
	{"Style@Hidden=0 Cells? Styles? Objects? Names? MergedRegions? Filters? Sheets? StyleBorder? Diagonal@Style=0 Rev-Diagonal@Style=0 Diagonal? Rev-Diagonal? SheetLayout?", "These hold nothing, or are defaults."},
}
