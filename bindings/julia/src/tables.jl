public Table, rows

"""
    Table

A result of the library: named columns that never change, as `table.name` or `table[:name]`.

A column is a single value, or a read-only array that may outlive the table. Its dimensions are in
the order that `sixlane.h` gives. `keys(table)` lists the names.
"""
struct Table
    handle::Handle{C.sxl_table}
    names::Vector{Symbol}
    headings::Dict{Symbol,Tuple{Int32,Vector{Int64}}} # The type and the shape of each column.
    columns::Dict{Symbol,Any} # Those read so far. The library computes some only on demand.
    guard::ReentrantLock

    # Calls `create(arguments..., &table)`.
    function Table(create, @nospecialize(arguments...))
        table = Handle{C.sxl_table}(C.sxl_table_release, create, arguments...)
        return new(table, read_headings(table)..., Dict{Symbol,Any}(), ReentrantLock())
    end
end

function read_headings(table::Handle)
    names, headings = Symbol[], Dict{Symbol,Tuple{Int32,Vector{Int64}}}()
    name, type, rank, extents = Ref{Cstring}(), Ref{Int32}(), Ref{Int32}(), Ref{Ptr{Int64}}()
    GC.@preserve table for column in 0:result(Int64, C.sxl_table_count, table)-1
        C.sxl_table_identify(table, column, name, type, rank, extents)
        push!(names, Symbol(unsafe_string(name[])))
        headings[names[end]] = (type[], Int64[unsafe_load(extents[], axis) for axis in 1:rank[]])
    end
    return names, headings
end

function column_values(table::Handle, name::Symbol, type::Int32, count::Int64)
    if type == C.SXL_TEXT
        return String[result(String, C.sxl_table_get_text, table, name, i) for i in 0:count-1]
    end
    T, get =
        type == C.SXL_REAL ? (Float64, C.sxl_table_get_reals) : (Int64, C.sxl_table_get_integers)
    return View{T}(results((Ptr{T}, Int64), get, table, name)..., false, table)
end

function in_c_order(values::AbstractVector, shape::Vector{Int64})
    rank = length(shape)
    rank == 0 && return values[1]
    rank == 1 && return values
    return PermutedDimsArray(reshape(values, reverse(shape)...), Tuple(rank:-1:1))
end

Base.cconvert(::Type{<:Ptr}, table::Table) = handle(table)
Base.keys(table::Table) = copy(getfield(table, :names))
Base.haskey(table::Table, name) = haskey(getfield(table, :headings), Symbol(name))
Base.pairs(table::Table) = [name => table[name] for name in keys(table)]
Base.propertynames(table::Table) = keys(table)
Base.getproperty(table::Table, name::Symbol) = table[name]
Base.deepcopy_internal(table::Table, ::IdDict) = table

function Base.getindex(table::Table, name::Union{Symbol,AbstractString})
    key = Symbol(name)
    @lock getfield(table, :guard) get!(getfield(table, :columns), key) do
        # For a column that the table lacks, the library throws, and explains its absence.
        type, shape = get(getfield(table, :headings), key, (Int32(C.SXL_REAL), Int64[]))
        in_c_order(column_values(handle(table), key, type, prod(shape)), shape)
    end
end

"""
    rows(table)

A named tuple for each row of a [`Table`](@ref) whose columns are vectors of one length.
"""
function rows(table::Table)
    names = Tuple(keys(table))
    columns = Any[table[name] for name in names]
    if !all(column -> column isa AbstractVector, columns) || !allequal(length, columns)
        throw(ArgumentError("this table has no rows: its columns are not vectors of one length"))
    end
    return [NamedTuple{names}(column[row] for column in columns) for row in eachindex(columns[1])]
end

"""
    write(path, table::Table; title = "TWISS")

Write a table's single values and vectors in MAD-X's TFS format, gzipped for a ".gz" path.
"""
function Base.write(path::AbstractString, table::Table; title::AbstractString = "TWISS")
    C.sxl_table_save_tfs(table, path, title)
    return filesize(path)
end

export save_table, load_table, load_csv

"Write a whole table, with every bit, for [`load_table`](@ref)."
save_table(path::AbstractString, table::Table) = (C.sxl_table_save(table, path); path)

"Read a table that [`save_table`](@ref) wrote."
load_table(path::AbstractString) = Table(C.sxl_table_load, path)

"""
    load_csv(path, columns; optional = ())

Read the reals under the names `columns` from a table in text, in the forms that one of particles
may have. The file may lack the columns in `optional`, which then hold zeros.
"""
load_csv(path::AbstractString, columns; optional = ()) =
    Table(C.sxl_table_load_csv, path, join(columns, ','), join(optional, ','))

Base.show(io::IO, table::Table) = print(io, "Table(", join(keys(table), ", "), ')')

function Base.show(io::IO, ::MIME"text/plain", table::Table)
    print(io, "Table:")
    width = maximum(name -> length(String(name)), keys(table); init = 0)
    for name in keys(table)
        column = table[name]
        print(io, "\n  ", rpad(name, width), "  ")
        if column isa AbstractArray && ndims(column) > 1
            print(io, join(size(column), '×'), ' ', eltype(column))
        else
            show(IOContext(io, :limit => true, :compact => column isa AbstractVector), column)
        end
    end
end
